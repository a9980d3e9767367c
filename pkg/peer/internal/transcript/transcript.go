// Package transcript reads the logs of other agents as Hermes's events. Their formats
// change often, so it takes the lines that it knows and passes over the rest.
package transcript

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/llm"
	"hermes/pkg/session"
)

// A Transcript is one conversation, as far as it has been read.
type Transcript struct {
	ID    string // the agent's own
	Cwd   string
	Began time.Time

	// Scripted says that a program started the agent, so a prompt may hold what was piped in.
	Scripted bool
	// Delegated says that the prompts are another agent's.
	Delegated bool

	format  format
	now     time.Time               // of the latest line that had a time
	movedTo string                  // the agent's folder, while that is outside Cwd
	pending map[string]llm.ToolCall // by id, the calls that wait for a result
	events  []session.Event         // of the current line
}

// A format adds what one line of a log says to a transcript.
type format interface {
	read(t *Transcript, line []byte) error
}

// New returns an empty transcript in the named agent's format, or nil if there is no such agent.
func New(agent string) *Transcript {
	f, ok := map[string]format{"claude": claude{}, "codex": &codex{}, "pi": pi{}}[agent]
	if !ok {
		return nil
	}
	return &Transcript{format: f, pending: map[string]llm.ToolCall{}}
}

// Read returns the messages in the next line of the log. It fails only if the line is not JSON.
func (t *Transcript) Read(line []byte) ([]session.Event, error) {
	t.events = nil
	err := t.format.read(t, line)
	return t.events, err
}

// decode lets a field have another type than ours, as it may in a line that we do not know.
func decode(line []byte, v any) error {
	err := json.Unmarshal(line, v)
	if _, otherType := errors.AsType[*json.UnmarshalTypeError](err); otherType {
		return nil
	}
	return err
}

// at sets the time of the messages that follow. Without a readable one they keep that of the line before.
func (t *Transcript) at(timestamp string) {
	if when, err := time.Parse(time.RFC3339, timestamp); err == nil {
		t.now = when.UTC()
	}
}

// begin names the conversation. The first name counts, since a fork may repeat its parent's lines.
func (t *Transcript) begin(id, cwd string) {
	t.ID = cmp.Or(t.ID, id)
	t.Cwd = cmp.Or(t.Cwd, cwd)
	t.Began = cmp.Or(t.Began, t.now)
}

// moveTo sets the folder of the prompts that follow. An agent that steps into a subfolder is still at the same work.
func (t *Transcript) moveTo(cwd string) {
	if cwd == "" {
		return
	}
	t.movedTo = cwd
	if home.Within(cwd, t.Cwd) {
		t.movedTo = ""
	}
}

func (t *Transcript) add(e session.Event) {
	e.Type = session.TypeMessage
	e.Time = t.now
	t.events = append(t.events, e)
}

// user adds a message in the user's role. If none of it is their own words, it is synthetic.
func (t *Transcript) user(p prompt, steers bool) {
	words, data := strings.TrimSpace(p.words), strings.TrimSpace(p.data)
	m := &llm.Message{Role: llm.User, Content: strings.TrimSpace(words + "\n\n" + data)}
	if data != "" || strings.Contains(words, session.DataHeading) {
		m.Typed = words
	}
	if m.Content != "" {
		t.add(session.Event{Message: m, Synthetic: words == "", Steers: steers, Cwd: t.movedTo})
	}
}

func (t *Transcript) answer(text, model string) {
	if strings.TrimSpace(text) != "" {
		t.add(session.Event{Message: &llm.Message{Role: llm.Assistant, Content: text}, Model: model})
	}
}

// call holds a call back until its result comes. Agents log parallel calls on lines
// of their own, but a conversation can go on only if each result follows its call.
func (t *Transcript) call(id, name string, arguments json.RawMessage) {
	t.pending[id] = llm.ToolCall{ID: id, Name: name, Arguments: arguments}
}

func (t *Transcript) result(id, output string, failed bool) {
	call, ok := t.pending[id]
	if ok {
		delete(t.pending, id)
		t.add(session.Event{Message: &llm.Message{Role: llm.Assistant, ToolCalls: []llm.ToolCall{call}}})
	}
	t.add(session.Event{Message: &llm.Message{Role: llm.ToolRole, ToolCallID: id, Name: call.Name, Content: output, Failed: failed}})
}
