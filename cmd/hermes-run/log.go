package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"hermes/cmd/internal/cli"
	"hermes/pkg/exit"
	"hermes/pkg/session"
)

// A sessionLog sends events to the session's file and, with --json, to stdout.
// A new file is made only with the first event, so a run that is refused leaves none.
type sessionLog struct {
	app     *cli.App
	header  session.Event
	history []session.Event // of earlier runs
	path    string          // empty if nothing is kept
	file    *session.Log
	begun   bool
	pending *session.Event // to follow the header
}

// openLog finds the conversation to continue, or prepares a new one.
func (g *grammar) openLog(app *cli.App, dir, source string) (*sessionLog, error) {
	h, now := app.Home, app.Home.Now().UTC()
	l := &sessionLog{app: app}
	var err error
	switch {
	case g.Continue:
		l.path, err = session.Last(h, dir)
	case g.Resume != "":
		l.path, err = session.Find(h, g.Resume)
	case g.Name != "":
		if _, err = session.Find(h, g.Name); err == nil {
			return nil, exit.Usage.Errorf("a conversation is already named %q; continue it with --resume, or choose another name", g.Name)
		} else if errors.Is(err, session.ErrNotFound) {
			err = nil
		}
	}
	if err != nil {
		return nil, err
	}
	keep := !g.NoSession && !g.DryRun
	if l.path != "" {
		return l, l.resume(keep)
	}
	l.header = session.Event{Type: session.TypeSession, V: session.Version, ID: session.NewID(now), Time: now, Source: source, Cwd: dir, Title: g.Name, Job: g.Job}
	if app.Parent != nil {
		l.header.Parent, l.header.Job = app.Parent.Session, app.Parent.Job
	}
	if keep {
		l.path = session.Path(h, l.header.ID, now)
	}
	return l, nil
}

func (l *sessionLog) resume(keep bool) (err error) {
	h := l.app.Home
	if l.header, err = session.Header(h, l.path); err != nil {
		return err
	}
	if err := l.app.Parent.UserOnly("continuing a conversation of the user's"); err != nil && l.header.Source == session.SourceCLI {
		return err
	}
	if keep { // lock before reading, so that nothing is added in between
		if l.file, err = session.Open(h, l.path); err != nil {
			return err
		}
	}
	l.header.ID, l.begun = session.IDOf(l.path), true
	l.history, err = session.Read(h, l.path)
	if !keep {
		l.path = ""
	}
	return err
}

// kept reports whether there is a file with something in it.
func (l *sessionLog) kept() bool { return l.begun && l.path != "" }

// last returns the latest earlier event of a type, or an empty one.
func (l *sessionLog) last(eventType string) session.Event {
	var last session.Event
	for _, e := range l.history {
		if e.Type == eventType {
			last = e
		}
	}
	return last
}

// folder returns where the conversation's shell was left.
func (l *sessionLog) folder() string { return cmp.Or(l.last(session.TypeEnd).Cwd, l.header.Cwd) }

func (l *sessionLog) write(e session.Event) error {
	if !l.begun {
		l.begun, l.header.Model = true, e.Model
		if err := l.write(l.header); err != nil {
			return err
		}
	}
	if first := l.pending; first != nil && e.Type != session.TypeSession {
		l.pending = nil
		if err := l.write(*first); err != nil {
			return err
		}
	}
	if err := l.append(e); err != nil {
		l.path = "" // once is enough to be told
		return fmt.Errorf("cannot write the session log: %w; --no-session runs without one", err)
	}
	if l.app.JSON {
		line, err := e.Encode()
		if err != nil {
			return err
		}
		_, _ = l.app.Out.Write(line) // Out remembers a failure
	}
	return nil
}

func (l *sessionLog) append(e session.Event) (err error) {
	if l.path == "" {
		return nil
	}
	if l.file == nil {
		if l.file, err = session.Open(l.app.Home, l.path); err != nil {
			return err
		}
	}
	return l.file.Append(e)
}

func (l *sessionLog) close() error {
	if l.path == "" && l.history == nil {
		_ = os.RemoveAll(session.OutputDir(l.app.Home, l.header.ID)) // no log refers to it
	}
	if l.file == nil {
		return nil
	}
	return l.file.Close()
}
