package main

import (
	"slices"

	"hermes/cmd/internal/cli"
	"hermes/pkg/exit"
	"hermes/pkg/learn"
	"hermes/pkg/session"
)

type exportCmd struct {
	All      bool `help:"Include those rated bad, and give each its session and rating."`
	NoSystem bool `help:"Leave out the system prompt, which holds your memory."`
}

func (c *exportCmd) Run(app *cli.App) error {
	if !app.Parent.MayRead() {
		return exit.Refused.Errorf("this run may not read what Hermes knows")
	}
	n := 0
	for x, err := range learn.Examples(app.Home) {
		if err != nil || app.Out.Err() != nil {
			return err
		}
		if !c.All {
			if x.Rating != session.Good {
				continue
			}
			x.Session, x.Rating = "", "" // strict importers refuse other keys
		}
		x.Messages = slices.DeleteFunc(x.Messages, func(m learn.ChatMessage) bool { return c.NoSystem && m.Role == "system" })
		app.PrintJSON(x)
		n++
	}
	if n == 0 {
		return exit.Failed.Errorf("there is no session to export; rate one with hermes-learn feedback good")
	}
	return nil
}
