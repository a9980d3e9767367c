package learn

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"hermes/pkg/llm"
	"hermes/pkg/prompt"
	"hermes/pkg/session"
)

const (
	manyCalls = 5
	manyTurns = 10
)

// Cues for a correction. One in other words is left to the consolidation.
var (
	correctionStarts = []string{"no,", "no.", "no!", "no -", "nope", "wrong", "not ", "actually", "don't ", "do not ", "stop "}
	correctionSigns  = []string{
		"that's wrong", "that is wrong", "that's not", "that is not", "not what i", "i said ", "i told you", "i meant ",
		"you should have", "you forgot", "next time", " instead",
	}
)

// triggers returns the reasons to review what is new in s. While the session
// goes on, only those count that need not wait to see how the work ends.
func (s *story) triggers(ended bool) (why []string) {
	fresh := s.events[s.fresh:]
	if slices.ContainsFunc(fresh, func(e session.Event) bool { return e.Type == session.TypeFeedback }) {
		why = append(why, "feedback")
	}
	if n := count(fresh, (*session.Event).FromUser); n >= manyTurns {
		why = append(why, fmt.Sprintf("%d turns", n))
	}
	if !ended {
		return why
	}
	if len(s.wishes()) > 0 {
		why = append(why, "a correction or preference")
	}
	if _, ok := s.recovery(); ok {
		why = append(why, "an error overcome")
	}
	if n := len(steps(fresh)); n >= manyCalls {
		why = append(why, fmt.Sprintf("%d tool calls", n))
	}
	return why
}

func count(events []session.Event, is func(*session.Event) bool) (n int) {
	for i := range events {
		if is(&events[i]) {
			n++
		}
	}
	return n
}

// wishes returns the new corrections and preferences that the agent did not save in the same turn.
func (s *story) wishes() (wishes []string) {
	answered, open := false, false
	var calls []llm.ToolCall
	for i, e := range s.events {
		switch {
		case !e.IsMessage():
		case e.Role == llm.Assistant:
			answered, calls = true, e.ToolCalls
		case e.FromUser() && i >= s.fresh:
			wish := prompt.Preference(e.Words())
			if answered && corrects(e.Words()) {
				wish = e.Words()
			}
			if open = wish != ""; open {
				wishes = append(wishes, wish)
			}
		case open && e.Role == llm.ToolRole && !e.Failed && slices.ContainsFunc(calls, func(c llm.ToolCall) bool { return c.ID == e.ToolCallID && remembers(c) }):
			wishes, open = wishes[:len(wishes)-1], false
		}
	}
	return wishes
}

func corrects(words string) bool {
	words = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(words)), "’", "'")
	return containsAny(words, correctionSigns) ||
		slices.ContainsFunc(correctionStarts, func(start string) bool { return strings.HasPrefix(words, start) })
}

// A detour is what failed, and what then worked in its place.
type detour struct{ failed, worked step }

// recovery returns the last new detour. Trying the same again until it works is
// none, and nor is getting round an outage or a missing program.
func (s *story) recovery() (last detour, found bool) {
	broken := map[string]step{} // by tool
	for _, st := range steps(s.events[s.fresh:]) {
		failed, was := broken[st.tool]
		switch {
		case st.failed && len(st.passing()) == 0:
			broken[st.tool] = st
		case !st.failed && was:
			if delete(broken, st.tool); st.input != failed.input {
				last, found = detour{failed, st}, true
			}
		}
	}
	var check *session.Event
	for _, e := range s.events[s.fresh:] {
		switch {
		case e.Type != session.TypeCheck || e.Exit == nil || strings.HasPrefix(e.Command, "--schema"):
		case *e.Exit != 0:
			check = &e
		case check != nil && !found:
			last, found = detour{step{input: check.Command, output: check.Text}, step{input: e.Command}}, true
		}
	}
	return last, found
}

// remembers reports whether a call writes what later prompts carry. A note is not that.
func remembers(c llm.ToolCall) bool {
	var args struct{ Target, Name string }
	_ = json.Unmarshal(c.Arguments, &args)
	return c.Name == "memory" && !strings.HasPrefix(args.Target, "note") && (args.Target != "" || args.Name == "")
}
