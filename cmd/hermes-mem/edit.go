package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/tty"
	"hermes/pkg/exit"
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
	draft, err := newDraft(app, path, source)
	if err != nil {
		return err
	}
	failed := runEditor(draft)
	edited, err := os.ReadFile(draft)
	if err == nil && bytes.Equal(edited, source) {
		err = failed
		if err == nil {
			report(app, nil, nil, false)
		}
	} else if err = cmp.Or(failed, err); err == nil {
		err = c.save(app, store, path, source, edited)
	}
	if err != nil && edited != nil && !bytes.Equal(edited, source) {
		return fmt.Errorf("%w\nyour version is kept in %s", err, draft)
	}
	_ = os.Remove(draft)
	_ = os.Remove(filepath.Dir(draft))
	return err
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

func newDraft(app *cli.App, path string, source []byte) (string, error) {
	state := app.Home.Path("var", "state")
	if err := os.MkdirAll(state, 0o700); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(state, "edit-")
	if err != nil {
		return "", err
	}
	draft := filepath.Join(dir, filepath.Base(path))
	return draft, os.WriteFile(draft, source, 0o600)
}

func runEditor(path string) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	if editor == "" && !tty.Stdin.Is() {
		return exit.Usage.Errorf("there is no terminal and $EDITOR is not set")
	}
	editor = cmp.Or(editor, "vi")
	cmd := exec.Command("/bin/sh", "-c", editor+` "$@"`, "sh", path) // as git runs it
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	keys := make(chan os.Signal, 1) // Ctrl-C is the editor's to interpret
	signal.Notify(keys, syscall.SIGINT, syscall.SIGQUIT)
	defer signal.Stop(keys)
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s failed (%w), so nothing changed", editor, err)
	}
	return nil
}
