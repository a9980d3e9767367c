package main

import (
	"hermes/cmd/internal/cli"
	"hermes/pkg/exit"
)

type soulCmd struct {
	Show  showSoulCmd  `cmd:"" default:"withargs" help:"Print the soul."`
	Edit  editSoulCmd  `cmd:"" help:"Open it in $EDITOR."`
	Add   addSoulCmd   `cmd:"" help:"Add a line to it."`
	Patch patchSoulCmd `cmd:"" help:"Change some of its words."`
}

func (soulCmd) Validate() error { return flags.noTarget("the soul") }

type showSoulCmd struct {
	Edit bool `short:"e" help:"Open it in $EDITOR instead."`
}

func (c *showSoulCmd) Run(app *cli.App) error {
	if c.Edit {
		return editSoulCmd{}.Run(app)
	}
	store, err := open(app)
	if err != nil {
		return err
	}
	soul, err := store.Soul()
	if err == nil {
		printText(app, soul+"\n")
	}
	return err
}

type editSoulCmd struct{}

func (editSoulCmd) Run(app *cli.App) error { return (&editCmd{Soul: true}).Run(app) }

type addSoulCmd struct {
	Text []string `arg:"" text:"" help:"The line, or - for stdin."`
}

func (c *addSoulCmd) Run(app *cli.App) error {
	text, err := input(app, c.Text...)
	if err != nil {
		return err
	}
	return amendSoul(app, "", text)
}

type patchSoulCmd struct {
	Old string `arg:"" help:"Words that occur once."`
	New string `arg:"" help:"The words to put in their place."`
}

func (c *patchSoulCmd) Run(app *cli.App) error {
	if c.Old == "" {
		return exit.Usage.Errorf("give the words to change")
	}
	return amendSoul(app, c.Old, c.New)
}

func amendSoul(app *cli.App, old, words string) error {
	store, err := open(app)
	if err != nil {
		return err
	}
	change, err := store.AmendSoul(flags.Reason, old, words)
	if err == nil {
		report(app, change, nil, old != "")
	}
	return err
}
