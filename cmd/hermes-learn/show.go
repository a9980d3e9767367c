package main

import (
	"fmt"
	"strings"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/tty"
	"hermes/pkg/journal"
	"hermes/pkg/learn/eval"
)

// show prints changes or proposals.
func show(app *cli.App, changes []*journal.Change, withDiff bool) {
	for i, c := range changes {
		switch {
		case app.Out.Err() != nil:
			return
		case app.JSON:
			app.PrintJSON(struct {
				*journal.Change
				Diff string `json:"diff"`
			}{c, c.Diff()})
		case !withDiff:
			fmt.Fprintln(app.Out, headline(c))
		default:
			if i > 0 {
				fmt.Fprintln(app.Out)
			}
			fmt.Fprintf(app.Out, "%s\n%s%s", headline(c), details(app, c), tty.Stdout.Diff(c.Diff()))
		}
	}
}

// showDone prints the change that a command has just made.
func showDone(app *cli.App, c *journal.Change, withDiff bool) {
	if app.JSON || !app.Quiet {
		show(app, []*journal.Change{c}, withDiff)
	}
}

func headline(c *journal.Change) string {
	state := ""
	if c.UndoneBy != "" {
		state = " (undone by " + c.UndoneBy + ")"
	} else if c.Rejected != nil {
		state = " (rejected)"
	}
	paint := tty.Stdout.Paint
	return fmt.Sprintf("%s  %s  %s  %s%s",
		paint(tty.Yellow, c.ID), c.Time.Local().Format("2006-01-02 15:04"), paint(tty.Cyan, string(c.Author)),
		paint("", strings.Join(strings.Fields(c.Reason), " ")), paint(tty.Red, state))
}

func details(app *cli.App, c *journal.Change) (lines string) {
	if c.Session != "" {
		lines += tty.Stdout.Paint(tty.Dim, "session: "+c.Session) + "\n"
	}
	if c.Held != "" {
		lines += tty.Stdout.Paint(tty.Dim, "held: "+c.Held) + "\n"
	}
	if proof := eval.ProofOf(app.Home, c.ID); len(proof.Cases) > 0 {
		lines += tty.Stdout.Paint(tty.Dim, "replayed: "+proof.String()) + "\n"
	}
	return lines
}
