package main

import (
	"hermes/cmd/internal/cli"
	"hermes/pkg/memory"
)

type editCmd struct {
	Soul bool   `xor:"text" help:"Edit SOUL.md."`
	Note string `xor:"text" placeholder:"NAME" help:"Edit this note."`
}

// Run edits a copy, so that no lock is held while the user thinks. The copy is
// removed only when nothing in it would be lost.
func (c *editCmd) Run(app *cli.App) error {
	if err := app.Parent.UserOnly("hermes-mem edit"); err != nil {
		return err
	}
	store, err := open(app)
	if err != nil {
		return err
	}
	path, err := c.path(store)
	if err != nil {
		return err
	}
	source, err := store.Source(path)
	if err != nil {
		return err
	}
	return app.Edit(path, source, func(edited []byte) error { return c.save(app, store, path, source, edited) })
}

func (c *editCmd) path(store *memory.Store) (string, error) {
	if !c.Soul && c.Note == "" {
		return store.Path(flags.target()), nil
	}
	if err := flags.noTarget("--soul or --note"); err != nil || c.Soul {
		return store.SoulPath(), err
	}
	return store.NotePath(c.Note)
}

func (c *editCmd) save(app *cli.App, store *memory.Store, path string, source, edited []byte) error {
	change, err := store.Save(flags.Reason, path, source, edited)
	if err != nil {
		return err
	}
	report(app, change, nil, true)
	if !c.Soul && c.Note == "" {
		_, err = store.Read(flags.target()) // for its warnings
	}
	return err
}
