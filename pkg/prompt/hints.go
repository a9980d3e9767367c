package prompt

import (
	"slices"
	"strings"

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

// Preference returns the sentence of words that sounds like a lasting preference, or "".
func Preference(words string) string {
	for line := range strings.Lines(words[:min(len(words), 16<<10)]) {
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
// data: a wish to be saved, if it can save one, or else the request itself.
func (m *Message) AddHints(canRemember bool) {
	words := m.Words()
	if wish := Preference(words); wish != "" && canRemember {
		m.AddContext(share.Prompt("hint-preference", "wish", wish))
	} else if words != m.Content && len(words) <= longestHint {
		m.AddContext(share.Prompt("hint-request", "request", words))
	}
}
