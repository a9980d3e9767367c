// Package learn turns what happened in sessions into knowledge. Whether a session
// deserves a review, and how far to trust what comes of it, is decided from its
// log; only the wording is left to a model.
package learn

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"hermes/pkg/home"
	"hermes/pkg/internal/text"
	"hermes/pkg/llm"
	"hermes/pkg/session"
)

// A story is a session's log, read for what it can teach.
type story struct {
	path      string
	header    session.Event
	events    []session.Event // without the private turns
	fresh     int             // the first of events that no review has read
	lines     int
	untrusted bool
}

func readStory(h *home.Home, path string) (*story, error) {
	header, err := session.Header(h, path)
	if err != nil {
		return nil, err
	}
	events, err := session.Read(h, path)
	s := newStory(events)
	s.path, s.header = path, header
	s.header.ID = session.IDOf(path)
	return s, err
}

func newStory(events []session.Event) *story {
	s := &story{}
	through, turn := 0, 0
	for _, e := range events {
		switch s.lines = e.Line; {
		case e.Type == session.TypeReviewed:
			through = max(through, e.Through)
		case e.Type == session.TypeUntrusted:
			s.untrusted = true
		case e.Type == session.TypePrivate:
			s.events = s.events[:turn]
		case e.Type == session.TypeEnd:
			s.events = append(s.events, e)
			turn = len(s.events)
		case e.FromUser():
			turn = len(s.events)
			fallthrough
		default:
			s.events = append(s.events, e)
		}
	}
	if s.fresh = slices.IndexFunc(s.events, func(e session.Event) bool { return e.Line > through }); s.fresh < 0 {
		s.fresh = len(s.events)
	}
	return s
}

// firsthand reports whether the user's part in the session was a person's or a job's, and not another agent's.
func (s *story) firsthand() bool {
	return s.header.Parent == "" && s.header.Source != session.SourceLearn && s.header.Source != session.SourceDelegate
}

// model returns the last model that Hermes used in the session. An imported one has none.
func (s *story) model() (name string) {
	for _, e := range s.events {
		if e.Type == session.TypePrompt {
			name = e.Model
		}
	}
	return name
}

// A step is a tool call with its result.
type step struct {
	tool, input, output string
	failed              bool
}

func steps(events []session.Event) (all []step) {
	calls := map[string]llm.ToolCall{}
	for _, e := range events {
		if !e.IsMessage() {
			continue
		}
		for _, c := range e.ToolCalls {
			calls[c.ID] = c
		}
		if c, ok := calls[e.ToolCallID]; ok && e.Role == llm.ToolRole {
			all = append(all, step{c.Name, input(c), e.Content, e.Failed})
		}
	}
	return all
}

// input returns a call's command, or else all its arguments.
func input(c llm.ToolCall) string {
	var args struct{ Command string }
	_ = json.Unmarshal(c.Arguments, &args)
	return cmp.Or(args.Command, string(c.Arguments))
}

// failure says how the work in events failed, or is empty. The model's own
// account does not count: it gives up as politely as it succeeds.
func failure(events []session.Event) string {
	var check, end *session.Event
	var command step
	for _, s := range steps(events) {
		if s.tool == "terminal" {
			command = s
		}
	}
	for i, e := range events {
		switch {
		case e.Exit == nil:
		case e.Type == session.TypeCheck:
			check = &events[i]
		case e.Type == session.TypeEnd:
			end = &events[i]
		}
	}
	switch {
	case check != nil && *check.Exit != 0:
		return "the session's check failed"
	case end != nil && *end.Exit != 0:
		return fmt.Sprintf("the session ended with exit status %d", *end.Exit)
	case command.failed:
		return "the session's last command failed: " + text.Excerpt(command.input, 80)
	}
	return ""
}

var (
	notFound = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`([\w./+-]+): (?:command )?not found(?:: ([\w./+-]+))?`)
	})
	hostName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:://|@|[Hh]ost:? )([\w-]+(?:\.[\w-]+)+)`) })

	outageSigns = []string{
		"connection refused", "connection reset", "timed out", "could not resolve", "couldn't connect", "failed to connect",
		"temporary failure", "unreachable", "service unavailable", "bad gateway", "too many requests", "error: 503", "error: 502",
	}
)

// passing returns the programs and hosts that a step found missing or down, each with a sentence that says so.
func (s step) passing() map[string]string {
	found := map[string]string{}
	for _, m := range notFound().FindAllStringSubmatch(s.output, -1) {
		if name := path.Base(cmp.Or(m[2], m[1])); s.tool == "terminal" && strings.Contains(s.input, name) {
			found[name] = name + " was missing"
		}
	}
	if s.failed && containsAny(strings.ToLower(s.output), outageSigns) {
		for _, m := range hostName().FindAllStringSubmatch(s.input+"\n"+s.output, -1) {
			found[m[1]] = m[1] + " was out of reach"
		}
		if program := strings.Fields(s.input); len(found) == 0 && len(program) > 0 {
			found[path.Base(program[0])] = path.Base(program[0]) + " met an outage"
		}
	}
	return found
}

func containsAny(s string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
