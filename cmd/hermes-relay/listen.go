package main

import (
	"hermes/cmd/internal/cli"
	"hermes/pkg/relay"
	"hermes/pkg/run"
)

type listenCmd struct {
	Systemd bool `help:"Print a user unit that keeps it running."`
}

func (c *listenCmd) Run(app *cli.App) error {
	if c.Systemd {
		program, err := run.Sibling("hermes-relay")
		if err == nil {
			app.Printf("%s", relay.Unit(app.Home, program))
		}
		return err
	}
	if err := app.Parent.UserOnly("listening to a chat"); err != nil {
		return err
	}
	app.Noticef("Ctrl-C stops listening")
	return relay.Listen(app.Context(), app.Home)
}
