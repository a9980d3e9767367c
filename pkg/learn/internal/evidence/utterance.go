package evidence

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"hermes/pkg/llm"
	"hermes/pkg/session"
)

// An Utterance is something that a person said: a message without its data, or the text of their feedback.
type Utterance struct {
	Line     int
	Time     time.Time
	Speaker  string // where the log names one
	Cwd      string // where it was said, if not in the session's folder
	Words    string
	Previous string   // the answer that it follows
	Saved    []string // what the agent wrote to memory in reply
}

// Utterances returns what a person said in the session. A job's prompt or a prompt file does
// not count, but feedback on their work does. What the agent said or saved after it
// read strangers' text is left out, so that a lesson rests on the person's words alone.
func (ep *Episode) Utterances() (all []Utterance) {
	if !ep.Firsthand() {
		return nil
	}
	previous := ""
	add := func(e session.Event, speaker, words string) {
		words = strings.TrimSpace(words)
		if words != "" {
			all = append(all, Utterance{Line: e.Line, Time: e.Time, Speaker: speaker, Cwd: e.Cwd, Words: words, Previous: previous})
		}
	}
	for _, e := range ep.Events {
		switch {
		case e.Type == session.TypeFeedback && !e.Synthetic:
			add(e, "", e.Text)
		case e.FromUser() && (!ep.IsJob() || e.Steers) && !e.Saved:
			add(e, e.Name, e.Words())
		case ep.influenced(e.Line):
			previous = ""
		case e.IsMessage() && e.Role == llm.Assistant && len(e.ToolCalls) == 0:
			previous = e.Content
		}
	}
	turn := -1
	for _, s := range Steps(ep.Events) {
		for turn+1 < len(all) && all[turn+1].Line < s.Line {
			turn++
		}
		if saved := s.savedToMemory(); saved != "" && turn >= 0 && !ep.Untrusted {
			all[turn].Saved = append(all[turn].Saved, saved)
		}
	}
	return all
}

// HeaderAt returns the session's header, with the folder in which u was said.
func (ep *Episode) HeaderAt(u Utterance) session.Event {
	header := ep.Header
	header.Cwd = cmp.Or(u.Cwd, header.Cwd)
	return header
}

// savedToMemory returns the text that a step saved to memory. Notes do not count, since prompts do not include them.
func (s Step) savedToMemory() string {
	var args struct{ Target, Name, Content string }
	_ = json.Unmarshal([]byte(s.Input), &args) // other calls have other arguments
	isNote := strings.HasPrefix(args.Target, "note") || args.Target == "" && args.Name != ""
	if s.Tool != "memory" || s.Failed || isNote {
		return ""
	}
	return args.Content
}
