package main

import (
	"hermes/cmd/internal/cli"
	"hermes/pkg/memory"
)

type noteCmd struct {
	Name string   `arg:"" optional:"" help:"The note. Without one, list them."`
	Text []string `arg:"" optional:"" text:"" help:"What to add, or - for stdin. Without it, print the note."`
}

func (c *noteCmd) Run(app *cli.App) error {
	if err := flags.noTarget("a note"); err != nil {
		return err
	}
	store, err := open(app)
	switch {
	case err != nil:
		return err
	case c.Name == "" && len(c.Text) == 0:
		return listNotes(app, store)
	case len(c.Text) == 0:
		note, err := store.Note(c.Name)
		if err == nil {
			printText(app, note)
		}
		return err
	}
	text, err := input(app, c.Text...)
	if err != nil {
		return err
	}
	change, err := store.AppendNote(flags.Reason, c.Name, text)
	if err == nil {
		report(app, change, nil, false)
	}
	return err
}

func listNotes(app *cli.App, store *memory.Store) error {
	names, err := store.Notes()
	for _, name := range names {
		if !app.JSON {
			app.Printf("%s\n", name)
		} else if path, err := store.NotePath(name); err == nil {
			app.PrintJSON(map[string]string{"name": name, "path": app.Home.Path(path)})
		}
	}
	return err
}

func printText(app *cli.App, text string) {
	if app.JSON {
		app.PrintJSON(map[string]string{"text": text})
	} else {
		app.Printf("%s", text)
	}
}
