// Package connect puts Hermes's hooks into another agent's settings, and takes them out.
// All else in the file stays as it is, and keeps its layout.
package connect

import (
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/kballard/go-shellquote"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/text"
	"hermes/pkg/peer/internal/place"
	"hermes/pkg/peer/internal/redact"
	"hermes/pkg/run"
)

const (
	settingsLimit = 16 << 20
	orTrue        = " || true"
)

// A Change is an edit of an agent's settings that has not been made yet.
type Change struct {
	Path string `json:"path"`
	Diff string `json:"diff"` // without secrets; empty if there is nothing to do

	content []byte
}

// Add returns the change after which the agent calls this home's hooks, and no other home's.
func Add(h *home.Home, agent string) (*Change, error) {
	command, err := hookCommand(h, agent)
	if err != nil {
		return nil, err
	}
	return plan(h, agent, func(s *settings) error {
		if s.hooksAreOff() {
			h.Warnf("%s sets disableAllHooks, so no hook will run", place.Hooks(agent))
		}
		s.remove(func(other string) bool { return isOurs(other) && other != command })
		return s.add(command)
	})
}

// Remove returns the change after which the agent calls no hook of Hermes's.
func Remove(h *home.Home, agent string) (*Change, error) {
	return plan(h, agent, func(s *settings) error {
		s.remove(isOurs)
		return nil
	})
}

// Apply makes the change.
func (c *Change) Apply() error {
	if c.Diff == "" {
		return nil
	}
	return file.Overwrite(c.Path, c.content)
}

func plan(h *home.Home, agent string, edit func(*settings) error) (*Change, error) {
	c := &Change{Path: place.Hooks(agent)}
	if c.Path == "" {
		return nil, exit.Usage.Errorf("%q has no hooks that Hermes knows; choose claude or codex", agent)
	}
	old, err := file.Read(c.Path, settingsLimit)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	before := text.Decode(old)
	source := before
	if strings.TrimSpace(source) == "" {
		source = "{}\n"
	}
	s, err := parse(source)
	if err == nil {
		err = edit(s)
	}
	if err != nil {
		return nil, exit.Usage.Errorf("%s: %w; nothing was changed", c.Path, err)
	}
	for _, command := range s.commands() {
		if strings.Contains(command, "hermes-mem hook") && !isOurs(command) {
			h.Warnf("%s has a hook of your own that names hermes-mem; it stays: %s", c.Path, redact.Text(h.Redact(command)))
		}
	}
	if after := s.String(); after != source {
		c.content = text.Rewrite(old, after)
		c.Diff = redact.Text(h.Redact(udiff.Unified(c.Path, c.Path, before, after)))
	}
	return c, nil
}

// hookCommand names the program and the home in full, since an editor may start the agent without
// the user's environment. It succeeds even after Hermes has been removed.
func hookCommand(h *home.Home, agent string) (string, error) {
	program, err := run.Sibling("hermes-mem")
	if err != nil {
		return "", err
	}
	// A package manager's link outlasts an upgrade, and the folder that it leads to may not.
	if link, err := exec.LookPath("hermes-mem"); err == nil && file.Resolve(link) == file.Resolve(program) {
		program = link
	}
	words := []string{program, "hook", agent}
	if h.Root != home.Expand("~/.hermes") {
		words = append([]string{"env", "HERMES_HOME=" + h.Root}, words...)
	}
	if h.Dir != h.Root || file.Exists(h.Path("active_profile")) {
		words = append(words, "--profile="+h.Profile)
	}
	return shellquote.Join(words...) + orTrue, nil
}

// isOurs reports whether a command has the form that hookCommand gives, and so does nothing else.
func isOurs(command string) bool {
	command = strings.TrimSuffix(command, orTrue)
	words, err := shellquote.Split(command)
	if err != nil || shellquote.Join(words...) != command {
		return false
	}
	if len(words) > 2 && words[0] == "env" && strings.HasPrefix(words[1], "HERMES_HOME=") {
		words = words[2:]
	}
	if len(words) == 4 && strings.HasPrefix(words[3], "--profile=") {
		words = words[:3]
	}
	return len(words) == 3 && filepath.Base(words[0]) == "hermes-mem" && words[1] == "hook"
}
