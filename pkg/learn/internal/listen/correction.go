package listen

import (
	"context"
	"errors"
	"slices"

	"hermes/pkg/internal/text"
	"hermes/pkg/learn/internal/speech"
	"hermes/share"
)

// findCorrection asks again about a reply that has a yes or a no, and more besides. A small model
// labels "No, we always use X" by its first word, or takes it for a task, and so loses the best lessons.
func (l *Listener) findCorrection(ctx context.Context, m *Message) error {
	if m.Previous == "" || m.Found() || !slices.Contains(m.labels, ack) {
		return nil
	}
	var statements []int
	for i, s := range m.sentences {
		if len(s.Own) > shortAnswer && m.labels[i] != question && m.labels[i] != material {
			statements = append(statements, i)
		}
	}
	if statements == nil {
		return nil
	}
	input := m.previous() + share.Prompt("listen-correction-message", "words", text.Abridge(speech.Own(m.text), maxPlainText))
	answer, err := ask[struct{ About string }](ctx, l, "listen-correction", input,
		object(field{"topic", aString}, field{"about", oneOf("this", "all")}))
	if errors.Is(err, ErrUnreadable) { // the first labels stand
		return nil
	}
	if answer.About == "all" {
		for _, i := range statements {
			m.labels[i] = preference
		}
	}
	return err
}
