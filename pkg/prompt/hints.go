package prompt

import (
	"slices"
	"strings"

	"hermes/pkg/internal/words"
	"hermes/pkg/memory"
	"hermes/share"
)

// longestHint bounds what is repeated to the model, in bytes.
const longestHint = 400

// Cues for a standing wish. They only prompt the model, which decides; a wish
// in other words or another language is still caught by the guidance or a review.
var (
	cuesAnywhere = []string{"from now on", "going forward", "in future", "in the future,", "i prefer", "i always ", "i never ", "remember that", "remember:", "for future reference"}
	cuesAtStart  = []string{"always ", "never ", "please always ", "please never ", "call me ", "my name is ", "remember i", "remember my"}
)

// Preference returns the sentence that sounds like a lasting preference, or "".
func Preference(said string) string {
	for line := range strings.Lines(said[:min(len(said), 16<<10)]) {
		for sentence := range strings.SplitSeq(strings.NewReplacer("; ", "\n", ". ", "\n", "! ", "\n", "? ", "?\n").Replace(line), "\n") {
			sentence = strings.TrimSpace(sentence)
			lower := strings.ToLower(sentence)
			if len(sentence) <= longestHint && !strings.HasSuffix(sentence, "?") && !strings.HasPrefix(lower, "never mind") &&
				(slices.ContainsFunc(cuesAnywhere, func(cue string) bool { return strings.Contains(lower, cue) }) ||
					slices.ContainsFunc(cuesAtStart, func(cue string) bool { return strings.HasPrefix(lower, cue) })) {
				return sentence
			}
		}
	}
	return ""
}

// AddHints ends the message with what a small model loses sight of behind the
// data: a wish to be saved, if it can save one, or else the request itself and
// the memories that speak of it.
func (m *Message) AddHints(known *memory.Store, canRemember bool) {
	request := m.Words()
	if wish := Preference(request); wish != "" && canRemember {
		m.AddContext(share.Prompt("hint-preference", "wish", wish))
		return
	}
	if request == m.Content || len(request) > longestHint {
		return
	}
	hint := share.Prompt("hint-request", "request", request)
	for _, entry := range bearingOn(known, request) {
		hint += "\n" + share.Prompt("hint-memory", "entry", entry)
	}
	m.AddContext(hint)
}

// bearingOn returns the latest few short entries that share a word with the request.
func bearingOn(known *memory.Store, request string) (found []string) {
	keywords := slices.DeleteFunc(words.Keywords(request), func(k string) bool { return len(k) < 4 })
	for _, target := range []memory.Target{memory.User, memory.General} {
		f, err := known.Read(target)
		if err != nil {
			continue // the run may not read it, or building the prompt reports it
		}
		for _, e := range slices.Backward(f.Entries) {
			lower := strings.ToLower(e.Text)
			if len(found) < 2 && len(lower) <= longestHint && slices.ContainsFunc(keywords, func(k string) bool { return strings.Contains(lower, k) }) {
				found = append(found, e.Text)
			}
		}
	}
	return found
}
