package main

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"hermes/cmd/internal/cli"
	"hermes/pkg/exit"
	"hermes/pkg/run"
	"hermes/pkg/session"
	"hermes/pkg/tool"
)

// check refuses flags that make no sense together, or from an agent's shell.
func (g *grammar) check(app *cli.App) error {
	sources := []string{"", session.SourceCron, session.SourceDelegate, session.SourceLearn, session.SourceRelay}
	switch {
	case g.File != "" && len(g.Prompt) > 0:
		return exit.Usage.Errorf("give the prompt as arguments or with -f, not both; -a FILE adds a file as data")
	case !slices.Contains(sources, g.Source):
		return exit.Usage.Errorf("--source must be one of %s", strings.Join(sources[1:], ", "))
	case or(g.MaxTurns, 0) < 0, or(g.MaxTokens, 0) < 0, !(or(g.MaxCost, 0) >= 0), or(g.Timeout, 0) < 0:
		return exit.Usage.Errorf("a cap cannot be negative; 0 means no cap")
	case len(g.Name) > 200:
		return exit.Usage.Errorf("--name is longer than the limit of 200 bytes")
	}
	for flag, widens := range map[string]bool{"--yes": g.Yes, "--allow": g.Allow != nil, "--pass-env": g.PassEnv != nil, "--backend": g.Backend != ""} {
		if err := app.Parent.UserOnly(flag); widens && err != nil {
			return err
		}
	}
	return nil
}

// or returns the value of a flag that was given, else the setting.
func or[T any](flag *T, setting T) T {
	if flag != nil {
		return *flag
	}
	return setting
}

// record returns the run that the flags and settings ask for.
func (g *grammar) record(app *cli.App, dir string) (run.Record, error) {
	set := app.Home.Settings
	r := run.Record{
		Source: cmp.Or(g.Source, session.SourceCLI), Job: g.Job,
		Budget: run.Budget{Tokens: or(g.MaxTokens, set.Limits.Tokens), Cost: or(g.MaxCost, set.Limits.Cost)},
		Rights: run.Rights{
			Memory: run.Access(g.Memory), Allow: g.Allow, Ask: g.Ask, Deny: g.Deny, Yes: g.Yes,
			Backend: cmp.Or(g.Backend, set.Terminal.Backend), ReadOnly: g.ReadOnly, NoNetwork: g.NoNetwork || !set.Terminal.Network,
		},
	}
	if app.Parent != nil && g.Source == "" {
		r.Source = session.SourceDelegate
	}
	if r.Source == session.SourceLearn {
		r.Author = run.Review
	}
	if g.Sandbox || set.Terminal.Sandbox || r.Rights.ReadOnly || r.Rights.NoNetwork {
		r.Rights.Sandbox = dir
	}
	if d := or(g.Timeout, set.Limits.Time.Duration); d > 0 {
		r.Budget.Deadline = time.Now().Add(d)
	}
	var err error
	if g.Tools != nil {
		r.Rights.Tools, err = tool.Parse(app.Home, *g.Tools)
	}
	return r, err
}
