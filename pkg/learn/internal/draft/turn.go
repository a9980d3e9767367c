package draft

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"time"

	"hermes/pkg/internal/rule"
	"hermes/pkg/learn/internal/evidence"
	"hermes/pkg/learn/internal/fewshot"
	"hermes/pkg/llm"
	"hermes/pkg/session"
)

// A Turn is past work, as far as a rule can judge it.
type Turn struct {
	rule.Work
	Dir   string
	Calls []llm.ToolCall

	Corrected bool // the lesson was the user's reply to it
	Accepted  bool // it was done after the lesson, and the user called it good
}

// Turns returns the finished turns of a session. said is when the user stated the
// lesson, and isOrigin says whether they did so in this session.
func Turns(ep *evidence.Episode, said time.Time, isOrigin bool) (turns []Turn) {
	var began time.Time
	for _, e := range ep.Events {
		if isOrigin && len(turns) > 0 && e.Time.Equal(said) {
			turns[len(turns)-1].Corrected = true
		}
		if e.BeginsTurn() {
			turns = append(turns, Turn{Dir: ep.Header.Cwd, Work: rule.Work{Request: e.Words(), Added: map[string]string{}}})
			began = e.Time
		}
		if len(turns) == 0 {
			continue
		}
		t := &turns[len(turns)-1]
		if e.Type == session.TypeFeedback {
			t.Accepted = e.Reason == session.Good && !began.Before(said)
		} else if e.IsMessage() && e.Role == llm.Assistant {
			t.add(e.Message)
		}
	}
	return slices.DeleteFunc(turns, func(t Turn) bool { return t.Answer == "" })
}

func (t *Turn) add(reply *llm.Message) {
	if len(reply.ToolCalls) == 0 {
		t.Answer = reply.Content
	}
	for _, call := range reply.ToolCalls {
		t.Calls = append(t.Calls, call)
		var edit struct {
			Path, Content string
			New           string `json:"new_string"`
		}
		if (call.Name == "write_file" || call.Name == "patch") && json.Unmarshal(call.Arguments, &edit) == nil {
			t.Added[filepath.Join(t.Dir, edit.Path)] += edit.Content + edit.New + "\n"
		}
	}
}

// plainTurns stand in for unrelated work in a home that has little of it.
func plainTurns() (turns []Turn) {
	for pair := range slices.Chunk(fewshot.Request("rule-unrelated").Messages, 2) {
		turns = append(turns, Turn{Work: rule.Work{Request: pair[0].Content, Answer: pair[1].Content}})
	}
	return turns
}
