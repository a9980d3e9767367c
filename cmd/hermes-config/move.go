package main

import (
	"os"
	"path/filepath"
	"strings"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/progress"
	"hermes/pkg/migrate"
	"hermes/pkg/replica"
)

type importCmd struct {
	Exports []string `arg:"" optional:"" name:"export" help:"JSONL files from the original's sessions export."`
	DryRun  bool     `help:"Count what would be imported, and write nothing."`
}

func (c *importCmd) Run(app *cli.App) error {
	if err := app.Parent.UserOnly("importing"); err != nil {
		return err
	}
	bar := progress.New(app)
	s, err := migrate.Import(app.Context(), app.Home, migrate.Options{DryRun: c.DryRun, Exports: c.Exports, Progress: bar.Set})
	if bar.Clear(); app.JSON {
		app.PrintJSON(s)
		return err
	}
	verb := map[bool]string{true: "would import", false: "imported"}[c.DryRun]
	app.Printf("%s: settings %d, sessions %d, messages %d, jobs %d\n", verb, s.Settings, s.Sessions, s.Messages, s.Jobs)
	if s.Jobs > 0 {
		app.Printf("the jobs are paused; pause each in the original, then run hermes-cron resume NAME\n")
	}
	for _, left := range s.Left {
		app.Printf("left out: %s\n", left)
	}
	return err
}

type syncCmd struct {
	Remote   string `arg:"" optional:"" help:"A git address; it is remembered."`
	Sessions *bool  `negatable:"" help:"Track conversations too; it is remembered."`
	NoVerify bool   `help:"Commit what only looks like a secret."`
}

func (c *syncCmd) Run(app *cli.App) error {
	if err := app.Parent.UserOnly("changing what is synced, or where to,"); err != nil && (c.Remote != "" || c.Sessions != nil || c.NoVerify) {
		return err
	}
	if _, err := os.Stat(c.Remote); err == nil && !strings.Contains(c.Remote, "://") { // git will look from the home
		if c.Remote, err = filepath.Abs(c.Remote); err != nil {
			return err
		}
	}
	r, err := replica.Sync(app.Context(), app.Home, replica.Options{Remote: c.Remote, Sessions: c.Sessions, NoVerify: c.NoVerify})
	if err == nil && app.JSON {
		app.PrintJSON(r)
	} else if err == nil {
		app.Noticef("files committed %d, received %d%s", r.Committed, r.Received, map[bool]string{true: "; pushed"}[r.Pushed])
	}
	return err
}
