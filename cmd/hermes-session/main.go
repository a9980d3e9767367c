// Hermes-session shows what a session did to your files, and takes it back.
package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hermes/cmd/internal/changes"
	"hermes/cmd/internal/cli"
	"hermes/pkg/exit"
	"hermes/pkg/session"
	"hermes/pkg/snapshot"
)

const description = `See what the agent did to your files and take it back; steer, fork or import sessions.
SESSION is an id or a name; by default, your last conversation in this folder.

  hermes-session diff
  hermes-session undo
  hermes-session say nightly 'leave the docs alone'
  hermes-session import claude --learn`

type grammar struct {
	Diff   diffCmd   `cmd:"" help:"Print what the session changed."`
	Turns  turnsCmd  `cmd:"" help:"List the turns that changed files."`
	Undo   undoCmd   `cmd:"" help:"Take back the last turn's changes, and keep later edits."`
	Redo   redoCmd   `cmd:"" help:"Take back the last undo."`
	Fork   forkCmd   `cmd:"" help:"Begin a new session from a copy of one, and print its id."`
	Say    sayCmd    `cmd:"" help:"Tell a session something while it works."`
	Import importCmd `cmd:"" help:"Copy the conversations of Claude Code, Codex or pi."`
	Prune  pruneCmd  `cmd:"" help:"Delete the snapshots that are too old or too many."`
	cli.Globals
}

func main() { cli.Main("hermes-session", description, &grammar{}) }

type sessionArg struct {
	Session string `arg:"" optional:"" help:"An id or a name."`
}

// find returns the path of the session's log.
func (a sessionArg) find(app *cli.App) (string, error) {
	if !app.Parent.MayRead() {
		return "", exit.Refused.Errorf("this run may not read past sessions")
	}
	if a.Session != "" {
		return session.Find(app.Home, a.Session)
	}
	dir, err := cli.Getwd()
	if err != nil {
		return "", err
	}
	path, err := session.LastWork(app.Home, dir)
	if errors.Is(err, session.ErrNotFound) {
		err = fmt.Errorf("%w; name one, from hermes-search --list", err)
	}
	return path, err
}

type diffCmd struct {
	sessionArg
	Turn uint `placeholder:"N" help:"Only the changes for your Nth message."`
}

func (c *diffCmd) Run(app *cli.App) error {
	path, err := c.find(app)
	if err != nil {
		return err
	}
	return changes.Diff(app, path, int(c.Turn))
}

type turnsCmd struct{ sessionArg }

func (c *turnsCmd) Run(app *cli.App) error {
	path, err := c.find(app)
	if err != nil {
		return err
	}
	events, err := session.Read(app.Home, path)
	if err != nil {
		return err
	}
	messages := slices.DeleteFunc(events, func(e session.Event) bool { return !e.BeginsTurn() })
	history, err := snapshot.Open(app.Home, session.IDOf(path))
	if err != nil {
		return err
	}
	turns := history.Turns()
	history.Close()
	for _, t := range turns {
		words, undone := "", ""
		if t.Number >= 1 && t.Number <= len(messages) {
			words, _, _ = strings.Cut(strings.TrimSpace(messages[t.Number-1].Words()), "\n")
		}
		if t.Undone {
			undone = " (undone)"
		}
		if app.JSON {
			app.PrintJSON(t)
		} else {
			app.Printf("turn %d%s: %.70s\n%s", t.Number, undone, words, changes.List(t.Files))
		}
	}
	return nil
}

// flipFlags are those of undo and of redo.
type flipFlags struct {
	sessionArg
	Turn    uint `xor:"which" placeholder:"N" help:"The changes for your Nth message."`
	All     bool `xor:"which" help:"The whole session."`
	Force   bool `xor:"how" help:"Overwrite later edits that are in the way, and keep a copy of them."`
	Partial bool `xor:"how" help:"Leave the files whose later edits are in the way, and do the rest."`
}

func (f flipFlags) run(app *cli.App, do func(*cli.App, string, snapshot.Options) error) error {
	path, err := f.find(app)
	if err != nil {
		return err
	}
	err = do(app, path, snapshot.Options{Turn: int(f.Turn), All: f.All, Force: f.Force, Partial: f.Partial})
	if !errors.Is(err, snapshot.ErrNoChanges) {
		return err
	}
	if header, _ := session.Header(app.Home, path); header.IsDelegated() {
		return fmt.Errorf("%w; a delegate's work belongs to the session that started it, %s", err, header.Parent)
	}
	return fmt.Errorf("%w; hermes-search --list shows other sessions", err)
}

type undoCmd struct{ flipFlags }

func (c *undoCmd) Run(app *cli.App) error { return c.run(app, changes.Undo) }

type redoCmd struct{ flipFlags }

func (c *redoCmd) Run(app *cli.App) error { return c.run(app, changes.Redo) }

type pruneCmd struct{}

func (pruneCmd) Run(app *cli.App) error {
	if err := app.Parent.UserOnly("pruning snapshots"); err != nil {
		return err
	}
	size, err := snapshot.Prune(app.Home)
	if err != nil {
		return err
	}
	if app.JSON {
		app.PrintJSON(map[string]int64{"bytes": size})
	}
	app.Noticef("the snapshots take %.1f MB", float64(size)/(1<<20))
	return nil
}
