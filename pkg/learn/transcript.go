package learn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hermes/pkg/internal/text"
	"hermes/pkg/llm"
	"hermes/pkg/session"
	"hermes/share"
)

// transcript retells the session in about room bytes. It shortens each event
// before it drops any, and drops the earliest first, the user's own last.
func (s *story) transcript(room int) string {
	events := s.events
	if s.fresh > 0 { // the turn before is what a correction or feedback is about
		for i, e := range s.events[:s.fresh] {
			if e.FromUser() {
				events = s.events[i:]
			}
		}
	}
	var lines []string
	size := 0
	for _, width := range []int{2000, 600, 200} {
		lines, size = nil, 0
		for _, e := range events {
			line := retell(e, width)
			lines, size = append(lines, line), size+len(line)
		}
		if size <= room {
			return strings.Join(lines, "")
		}
	}
	for _, spare := range []func(*session.Event) bool{(*session.Event).FromUser, func(*session.Event) bool { return false }} {
		for i := 0; i < len(lines) && size > room; i++ {
			if !spare(&events[i]) {
				size, lines[i] = size-len(lines[i]), ""
			}
		}
	}
	return share.Prompt("learn-shortened") + "\n" + strings.Join(lines, "")
}

func retell(e session.Event, width int) string {
	line := func(label, words string, width int) string {
		// Indented, nothing that a tool printed can pass for the user's line.
		return label + ": " + strings.ReplaceAll(text.Abridge(strings.TrimSpace(words), width), "\n", "\n  ") + "\n"
	}
	switch {
	case e.Type == session.TypeFeedback:
		return line("User's feedback", e.Reason+". "+e.Text, 4*width)
	case e.Type == session.TypeCheck && e.Exit != nil:
		return line(fmt.Sprintf("Check, exit status %d", *e.Exit), e.Command+"\n"+e.Text, width)
	case e.FromUser():
		return line(strings.TrimSpace("User "+e.Name), cmp.Or(e.Words(), "(only data)"), 4*width)
	case !e.IsMessage(), e.Role == llm.User:
		return ""
	case e.Role == llm.ToolRole && e.Failed:
		return line("Failed", e.Content, width)
	case e.Role == llm.ToolRole:
		return line("Output", e.Content, width)
	}
	var lines []string
	for _, c := range e.ToolCalls {
		lines = append(lines, line("Assistant used "+c.Name, input(c), width))
	}
	if strings.TrimSpace(e.Content) != "" {
		lines = slices.Insert(lines, 0, line("Assistant", e.Content, width))
	}
	return strings.Join(lines, "")
}
