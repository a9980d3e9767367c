package main

import (
	"errors"
	"runtime/debug"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/progress"
	"hermes/pkg/exit"
	"hermes/pkg/learn"
	"hermes/pkg/peer"
	"hermes/pkg/run"
)

type importCmd struct {
	Agent string `arg:"" enum:"claude,codex,pi" help:"claude, codex or pi."`
	Path  string `arg:"" optional:"" help:"A log, or a folder of them. By default, all that the agent keeps."`
	Again bool   `help:"Also bring back the sessions that you have deleted."`

	Learn  bool `xor:"learning" help:"Read what you said there and propose a profile, after saying what that costs."`
	Limit  uint `short:"n" default:"2000" placeholder:"N" help:"With --learn: read your latest N unread messages (2000); 0 is all."`
	Yes    bool `short:"y" help:"With --learn: do not ask."`
	Listen bool `xor:"learning" help:"Learn in the background from your words of the last day, as if said to Hermes."`
}

// importMemory makes the collector keep up with a log whose lines have many megabytes.
const importMemory = 40 << 20

func (c *importCmd) Run(app *cli.App) error {
	if err := app.Parent.UserOnly("importing"); err != nil {
		return err
	}
	if c.Yes && !c.Learn {
		return exit.Usage.Errorf("--yes goes with --learn")
	}
	usual := debug.SetMemoryLimit(importMemory)
	bar := progress.New(app)
	s, err := peer.Import(app.Context(), app.Home, peer.Options{Agent: c.Agent, Path: c.Path, Again: c.Again, Progress: bar.Set})
	bar.Clear()
	debug.SetMemoryLimit(usual)
	if err == nil || s.Logs > 0 {
		printSummary(app, s)
	}
	switch {
	case app.Context().Err() != nil, err != nil && s.Paths == nil:
	case c.Learn:
		err = errors.Join(err, c.survey(app, bar, s.Paths))
	case c.Listen:
		err = errors.Join(err, learn.ConsiderImported(app.Home, s.Paths))
		// The hook that started this has no time to index, and its next call should find these words.
		err = errors.Join(err, run.Detach(app.Home, "hermes-search", "--refresh"))
	}
	return err
}

func printSummary(app *cli.App, s peer.Summary) {
	switch {
	case app.JSON:
		app.PrintJSON(s)
	case app.Quiet:
	default:
		app.Printf("imported: sessions %d, messages %d (logs found: %d)\n", s.Sessions, s.Messages, s.Logs)
		if s.Shortened > 0 {
			app.Printf("shortened: messages %d, by leaving out their middle\n", s.Shortened)
		}
		if s.Deleted > 0 {
			app.Printf("left out: sessions %d, which you had deleted; --again brings them back\n", s.Deleted)
		}
	}
}
