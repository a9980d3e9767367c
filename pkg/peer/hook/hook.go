// Package hook answers the hooks of Claude Code and Codex, which have one form.
// It runs before each of their prompts, so whatever is heavy is left to other commands.
package hook

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/run"
)

// Events returns the names of the hooks that are answered.
func Events() []string { return []string{sessionStart, promptSubmit, stop, sessionEnd} }

const (
	sessionStart = "SessionStart"
	promptSubmit = "UserPromptSubmit"
	stop         = "Stop" // of a turn
	sessionEnd   = "SessionEnd"
)

type input struct {
	Event      string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`
	Prompt     string `json:"prompt"`
}

// An Output is what a hook prints.
type Output struct {
	Specific struct {
		Event   string `json:"hookEventName"`
		Context string `json:"additionalContext"`
	} `json:"hookSpecificOutput"`
}

// A call is one hook.
type call struct {
	input
	home   *home.Home
	parent *run.Record // set if Hermes's own agent started the other one
}

// Answer returns what to print for a hook's JSON, or nil if there is nothing to say. Even with
// an error there may be a part of the answer. Without an agent, the name of its log decides.
func Answer(ctx context.Context, h *home.Home, parent *run.Record, agent, hookJSON string) (_ *Output, err error) {
	c := &call{home: h, parent: parent}
	if err := json.Unmarshal([]byte(hookJSON), &c.input); err != nil || c.Event == "" {
		return nil, exit.Usage.Errorf("stdin should be a hook's JSON object, with hook_event_name")
	}
	lent := ""
	switch {
	case !parent.MayRead():
	case c.Event == sessionStart:
		lent, err = c.atStart()
	case c.Event == promptSubmit:
		lent, err = c.forPrompt(ctx)
	case c.Event == stop, c.Event == sessionEnd: // the log may lag behind the first, and a crash skips the second
		err = c.startImport(agent)
	}
	if lent == "" {
		return nil, err
	}
	var out Output
	out.Specific.Event, out.Specific.Context = c.Event, lent
	return &out, err
}

// startImport does not wait. Imports queue up on their lock.
func (c *call) startImport(agent string) error {
	if c.Transcript == "" { // the agent keeps no log of this session
		return nil
	}
	if c.parent != nil || run.StartedByAgent(c.home) { // the prompts are not the user's
		return nil
	}
	path, err := filepath.Abs(home.Expand(c.Transcript))
	if err != nil {
		return err
	}
	if agent == "" {
		agent = "claude"
		if strings.HasPrefix(filepath.Base(path), "rollout-") {
			agent = "codex"
		}
	}
	if err := os.MkdirAll(c.home.Dir, 0o700); err != nil { // the import starts there, and this may be its first use
		return err
	}
	return run.Detach(c.home, "hermes-session", "import", "--listen", "--quiet", "--", agent, path)
}
