package main

import (
	"strings"

	"hermes/cmd/internal/cli"
	"hermes/pkg/exit"
	"hermes/pkg/journal"
	"hermes/pkg/learn"
	"hermes/pkg/session"
)

type reviewCmd struct {
	Session string `arg:"" optional:"" help:"Its id or name. By default, your last."`
	Queue   bool   `help:"Work through the queued messages and reviews instead."`
	Wait    bool   `help:"With --queue: wait for a reviewer at work, and retry failed reviews now."`
}

func (c *reviewCmd) Run(app *cli.App) error {
	if c.Queue && c.Session != "" || c.Wait && !c.Queue {
		return exit.Usage.Errorf("give either a session, or --queue with or without --wait")
	}
	if c.Queue {
		made, err := learn.Drain(app.Context(), app.Home, app.Parent, c.Wait)
		return showMade(app, made, err)
	}
	path, err := findSession(app, c.Session)
	if err != nil {
		return err
	}
	made, err := learn.Review(app.Context(), app.Home, app.Parent, path)
	return showMade(app, made, err)
}

// findSession returns the named session, or else the user's last: in this folder, if there was one here.
func findSession(app *cli.App, ref string) (string, error) {
	if ref != "" {
		return session.Find(app.Home, ref)
	}
	if dir, err := cli.Getwd(); err == nil {
		if path, err := session.Last(app.Home, dir); err == nil {
			return path, nil
		}
	}
	return session.Last(app.Home, "")
}

// showMade prints what a review did, even one that then failed.
func showMade(app *cli.App, made []*journal.Change, err error) error {
	if app.JSON || !app.Quiet {
		show(app, made, true)
	}
	if len(made) == 0 && err == nil {
		app.Noticef("nothing new was learned")
	}
	return err
}

type feedbackCmd struct {
	Verdict string   `arg:"" enum:"good,bad" help:"good or bad."`
	Text    []string `arg:"" optional:"" text:"" help:"What was right or wrong."`
	Session string   `placeholder:"ID|NAME" help:"The session. By default, your last."`
}

func (c *feedbackCmd) Run(app *cli.App) error {
	path, err := findSession(app, c.Session)
	if err != nil {
		return err
	}
	if err := learn.Feedback(app.Home, app.Parent, path, c.Verdict, strings.Join(c.Text, " ")); err != nil {
		return err
	}
	if app.JSON {
		app.PrintJSON(map[string]string{"session": session.IDOf(path), "verdict": c.Verdict})
	}
	app.Noticef("rated %s %s", session.IDOf(path), c.Verdict)
	return nil
}

type consolidateCmd struct{}

func (consolidateCmd) Run(app *cli.App) error {
	dir, err := cli.Getwd()
	if err != nil {
		return err
	}
	made, err := learn.Consolidate(app.Context(), app.Home, app.Parent, dir)
	if err := showMade(app, made, err); err != nil {
		return err
	}
	return proveNightly(app)
}
