package prompt

import (
	"strings"

	"hermes/pkg/internal/text"
	"hermes/pkg/internal/words"
	"hermes/pkg/memory"
	"hermes/share"
)

// maxHint bounds what is repeated to the model, in bytes.
const maxHint = 400

const (
	maxRepeated = 2 // entries that a small model is reminded of
	maxOverflow = 5 // lessons from the notes that ride with one request
)

// AddOverflow adds the lessons that memory had no room for, if they bear on the request.
func (m *Message) AddOverflow(known *memory.Store) error {
	facts, err := known.Overflow()
	if len(facts) == 0 {
		return err
	}
	var texts []string
	for _, f := range facts {
		texts = append(texts, text.Abridge(f.Text, 1000))
	}
	if related := words.Related(text.Head(m.Words(), 4<<10), texts, maxOverflow); related != nil {
		m.AddContext(share.Prompt("memory-overflow", "facts", "- "+strings.Join(related, "\n- ")))
	}
	return nil
}

// RepeatRequest ends the message with what a small model loses sight of behind
// the data: the request itself, and the memories that speak of it.
func (m *Message) RepeatRequest(known *memory.Store) {
	request := m.Words()
	if request == m.Content || len(request) > maxHint {
		return
	}
	m.AddContext(share.Prompt("hint-request", "request", request) + "\n" + reminders(known, request))
}

// RepeatMemories ends the message with the memories that speak of the request.
func (m *Message) RepeatMemories(known *memory.Store) {
	m.AddContext(reminders(known, text.Head(m.Words(), 4<<10)))
}

func reminders(known *memory.Store, request string) string {
	var texts, lines []string
	facts, _ := known.Facts() // the run may not read them, or building the prompt reports it
	for _, f := range facts {
		if !f.Overflow && len(f.Text) <= maxHint {
			texts = append(texts, f.Text)
		}
	}
	for _, entry := range words.Related(request, texts, maxRepeated) {
		lines = append(lines, share.Prompt("hint-memory", "entry", entry))
	}
	return strings.Join(lines, "\n")
}
