package main

import (
	"hermes/cmd/internal/cli"
	"hermes/pkg/outside"
)

type flushCmd struct{}

func (flushCmd) Run(app *cli.App) error {
	sent, err := outside.Flush(app.Context(), app.Home)
	if app.JSON {
		app.PrintJSON(map[string]int{"sent": sent})
	} else if err == nil {
		app.Noticef("sent %d", sent)
	}
	return err
}
