package main

import (
	"cmp"
	"errors"

	"hermes/cmd/internal/cli"
	"hermes/pkg/exit"
	"hermes/pkg/learn/eval"
)

type proveCmd struct {
	ID        string `arg:"" optional:"" help:"A proposal, a change or a skill. By default, all proposals and learned skills."`
	MaxTokens uint32 `placeholder:"N" help:"Stop after N tokens; by default learn.prove_tokens."`
}

func (c *proveCmd) Run(app *cli.App) error {
	shown, err := c.prove(app)
	if shown == 0 && err == nil {
		app.Noticef("there is nothing new to test; each run with --check makes a case")
	}
	return err
}

// errWorse needs no message, since the proof has been printed.
var errWorse error = exit.CheckFailed

func (c *proveCmd) prove(app *cli.App) (shown int, err error) {
	if err := app.Parent.UserOnly("prove"); err != nil {
		return 0, err
	}
	var worse error
	prover := eval.Prover{Home: app.Home, Tokens: cmp.Or(int(c.MaxTokens), app.Home.Settings.Learn.ProveTokens)}
	prover.Show = func(p eval.Proof) {
		shown++
		showProof(app, p)
		if p.Verdict == eval.Worse {
			worse = errWorse
		}
	}
	err = prover.Prove(app.Context(), c.ID)
	return shown, cmp.Or(err, worse)
}

// proveNightly does not fail for a harmful change, since to catch one is its job.
func proveNightly(app *cli.App) error {
	if !app.Home.Settings.Learn.Prove {
		return nil
	}
	_, err := (&proveCmd{}).prove(app)
	if errors.Is(err, errWorse) {
		return nil
	}
	return err
}

func showProof(app *cli.App, p eval.Proof) {
	switch {
	case app.JSON:
		app.PrintJSON(p)
	case !app.Quiet || p.Verdict == eval.Worse:
		app.Printf("%s  %s: %s\n", p.ID, p.Reason, p)
		for _, c := range p.Cases {
			app.Printf("  %s  %s: passed %d of %d with it, and %d without\n", c.Session, c.Result, c.With, c.Pairs, c.Without)
			if c.Result == eval.Worse && c.With == c.Without {
				app.Printf("    the run itself passed, with the skill as it was before the edit\n")
			}
		}
	}
	switch {
	case p.Action != "":
		app.Warnf("%s made a case worse, so it was %s", p.ID, p.Action)
	case p.Verdict == eval.Worse:
		app.Warnf("%s makes a case worse, and is still in place", p.ID)
	case len(p.Cases) == 0:
		app.Noticef("no run with --check bears on it")
	}
}
