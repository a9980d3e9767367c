package main

import (
	"errors"
	"io"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/tty"
	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/peer/connect"
	"hermes/pkg/run"
)

type connectCmd struct {
	Agent  string `arg:"" enum:"claude,codex" help:"claude or codex."`
	DryRun bool   `help:"Show the change, and do not make it."`
}

func (c *connectCmd) Run(app *cli.App) error {
	if err := changeHooks(app, c.Agent, connect.Add, c.DryRun); err != nil || c.DryRun {
		return err
	}
	if c.Agent == "codex" {
		app.Warnf("Codex runs new hooks only once you trust them: start it and type /hooks")
	}
	app.Noticef("new sessions of %s share your memory; for the past ones, run hermes-session import %[1]s --learn", c.Agent)
	return nil
}

type disconnectCmd struct {
	Agent  string `arg:"" optional:"" enum:",claude,codex" default:"" help:"claude or codex. By default, both."`
	DryRun bool   `help:"Show the change, and do not make it."`
	settingsOptional
}

func (c *disconnectCmd) Run(app *cli.App) error {
	if c.Agent != "" {
		return changeHooks(app, c.Agent, connect.Remove, c.DryRun)
	}
	err := changeHooks(app, "claude", connect.Remove, c.DryRun)
	if errors.Is(err, exit.Refused) {
		return err
	}
	return errors.Join(err, changeHooks(app, "codex", connect.Remove, c.DryRun))
}

// changeHooks shows a change to an agent's settings, and then makes it.
func changeHooks(app *cli.App, agent string, plan func(*home.Home, string) (*connect.Change, error), dryRun bool) error {
	if app.Parent != nil || run.StartedByAgent(app.Home) {
		return exit.Refused.Errorf("changing another agent's hooks is for the user alone, and this command was started by an agent")
	}
	change, err := plan(app.Home, agent)
	switch {
	case err != nil:
		return err
	case app.JSON:
		app.PrintJSON(change)
	case change.Diff == "":
		app.Noticef("%s needs no change", change.Path)
	default:
		_, _ = io.WriteString(app.Out, tty.Stdout.Diff(change.Diff))
	}
	if dryRun {
		return nil
	}
	return change.Apply()
}
