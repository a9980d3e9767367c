package main

import (
	"context"
	"os"
	"time"

	"hermes/cmd/internal/cli"
	"hermes/pkg/exit"
	"hermes/pkg/peer/hook"
)

const hookLimit = 64 << 20

type hookCmd struct {
	Agent string        `arg:"" optional:"" enum:",claude,codex,pi" default:"" help:"Whose log transcript_path is: claude, codex or pi."`
	Wait  time.Duration `default:"1s" placeholder:"TIME" help:"Answer from memory alone if the search takes longer (1s)."`

	chosen bool
}

// BeforeReset is the first that kong calls, so it runs even if the home does not open.
func (c *hookCmd) BeforeReset() error {
	c.chosen = true
	return nil
}

// ExitCode lets no fault of ours stop another agent: for those, status 2 rejects the user's prompt.
func (g *grammar) ExitCode(err error) exit.Code {
	if g.Hook.chosen || len(os.Args) > 1 && os.Args[1] == "hook" { // an unknown flag keeps kong from choosing
		return exit.OK
	}
	return exit.Of(err)
}

func (c *hookCmd) Run(app *cli.App) error {
	if err := flags.noTarget("hook"); err != nil {
		return err
	}
	input, err := app.Stdin(hookLimit)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), c.Wait)
	defer cancel()
	out, err := hook.Answer(ctx, app.Home, app.Parent, c.Agent, input)
	if out != nil {
		app.PrintJSON(out)
	}
	return err
}
