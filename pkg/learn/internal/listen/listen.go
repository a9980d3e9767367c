// Package listen finds lessons in what a person says. One small request labels
// the sentences of many messages, and a second confirms each candidate.
package listen

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"hermes/pkg/internal/text"
	"hermes/pkg/learn/internal/evidence"
	"hermes/pkg/learn/internal/lesson"
	"hermes/pkg/learn/internal/speech"
	"hermes/pkg/llm"
	"hermes/pkg/memory"
	"hermes/share"
)

// What one request reads.
const (
	MaxSentences     = 40   // and so of one message
	maxBatchBytes    = 6000 // of several messages
	maxSentenceBytes = 600
	maxPreviousBytes = 300
)

// The labels of sentences, which share/prompts/listen.md explains.
const (
	task       = "task"
	question   = "question"
	material   = "text"
	ack        = "ack"
	fact       = "fact"
	preference = "preference"
)

var labels = []string{task, "detail", question, "problem", material, ack, fact, preference}

// A Listener reads with one model.
type Listener struct {
	Complete func(context.Context, llm.Request) (*llm.Reply, error)
	Small    bool // it can choose among answers, but cannot be trusted to write one
}

// A Message is an utterance, cut into the sentences that are the speaker's own.
type Message struct {
	evidence.Utterance
	text      string // as much of Words as is read
	sentences []speech.Sentence
	labels    []string // one for each sentence, once Label has read it
}

// NewMessage keeps the start and the end of a long utterance, which is where people speak around what they paste.
func NewMessage(u evidence.Utterance) *Message {
	kept := text.Abridge(u.Words, speech.Limit)
	all := speech.Sentences(kept)
	if len(all) > MaxSentences {
		all = slices.Concat(all[:MaxSentences/2], all[len(all)-MaxSentences/2:])
	}
	return &Message{Utterance: u, text: kept, sentences: all}
}

// Empty reports whether the speaker said nothing of their own.
func (m *Message) Empty() bool { return len(m.sentences) == 0 }

// Evidence returns what the message's lessons are checked against.
func (m *Message) Evidence() lesson.Evidence {
	ev := lesson.Evidence{Seen: []string{m.Previous}, IsReply: m.Previous != ""}
	for _, run := range m.runs(func(int) bool { return true }) {
		ev.Said = append(ev.Said, run.text)
	}
	return ev
}

// Batch returns how many of the first messages go into one request: at least one.
func Batch(messages []*Message) int {
	sentences, size := 0, 0
	for i, m := range messages {
		sentences += len(m.sentences)
		size += len(m.numbered(0))
		if i > 0 && (sentences > MaxSentences || size > maxBatchBytes) {
			return i
		}
	}
	return len(messages)
}

// Label asks what each sentence of the messages is. In a long list, a small model
// tends to repeat its last label, so it reads each message with a find again by itself.
func (l *Listener) Label(ctx context.Context, messages []*Message) error {
	if err := l.labelTogether(ctx, messages); err != nil || !l.Small {
		return err
	}
	for _, m := range messages {
		if m.Found() && len(messages) > 1 {
			if err := l.labelTogether(ctx, []*Message{m}); err != nil {
				return err
			}
		}
		if err := l.findCorrection(ctx, m); err != nil {
			return err
		}
	}
	return nil
}

func (l *Listener) labelTogether(ctx context.Context, messages []*Message) error {
	var parts []string
	var fields []field
	for _, m := range messages {
		parts = append(parts, m.numbered(len(fields)))
		for range m.sentences {
			fields = append(fields, field{strconv.Itoa(len(fields) + 1), oneOf(labels...)})
		}
	}
	input := strings.Join(parts, "\n\n"+share.Prompt("listen-next")+"\n")
	answer, err := ask[map[string]any](ctx, l, "listen", input, object(fields...))
	n := 0
	for _, m := range messages {
		m.labels = nil
		for range m.sentences {
			n++
			m.labels = append(m.labels, fmt.Sprint(answer[strconv.Itoa(n)]))
		}
	}
	return err
}

// numbered returns the message as the model reads it, its sentences counted on from before.
func (m *Message) numbered(before int) string {
	var lines []string
	for i, s := range m.sentences {
		// Indented, the items of a list do not look like numbered sentences.
		indented := strings.ReplaceAll(text.Abridge(s.Own, maxSentenceBytes), "\n", "\n   ")
		lines = append(lines, fmt.Sprintf("%d. %s", before+i+1, indented))
	}
	return m.previous() + strings.Join(lines, "\n")
}

// previous returns just enough of the last answer to understand a correction.
func (m *Message) previous() string {
	if m.Previous == "" {
		return ""
	}
	answer := strings.Join(strings.Fields(text.Abridge(m.Previous, maxPreviousBytes)), " ")
	return share.Prompt("listen-previous", "answer", answer) + "\n\n"
}

// A run is sentences that follow one another in a paragraph.
type run struct {
	text  string
	first int // the index of its first sentence
}

func (m *Message) runs(wanted func(sentence int) bool) (runs []run) {
	for i, s := range m.sentences {
		if !wanted(i) {
			continue
		}
		if i > 0 && wanted(i-1) && isSpaceInParagraph(m.text[m.sentences[i-1].End:s.Start]) {
			last := &runs[len(runs)-1]
			last.text = m.text[m.sentences[last.first].Start:s.End]
		} else {
			runs = append(runs, run{s.Text, i})
		}
	}
	return runs
}

func isSpaceInParagraph(gap string) bool {
	return strings.TrimSpace(gap) == "" && strings.Count(gap, "\n") < 2
}

// isCandidate reports whether a sentence's label makes it a possible lesson.
// A question can state a preference, but not a fact.
func (m *Message) isCandidate(i int) bool {
	return m.labels[i] == preference || m.labels[i] == fact && !isQuestion(m.sentences[i].Text)
}

func isQuestion(s string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(s))
	return strings.ContainsRune("?？؟", last)
}

func (m *Message) candidates() []run { return m.runs(m.isCandidate) }

// Found reports whether the labels leave anything to confirm.
func (m *Message) Found() bool { return len(m.candidates()) > 0 }

// Confirm gives learn the lessons in a labelled message, which was said in the
// folder dir. Those that do not hold up have an objection.
func (l *Listener) Confirm(
	ctx context.Context, m *Message, dir string, known func() ([]memory.Fact, error), learn func(lesson.Lesson) error,
) error {
	if l.Small {
		return l.confirmVerbatim(ctx, m, known, learn)
	}
	return l.confirmReworded(ctx, m, dir, known, learn)
}

// statement returns a lesson in the speaker's own words.
func (m *Message) statement(quote string) lesson.Lesson {
	l := lesson.Lesson{Kind: lesson.Statement, Scope: lesson.User, Quote: quote, Text: strings.TrimRight(quote, ";；")}
	if m.Speaker != "" {
		l.Text = m.Speaker + ": " + l.Text
	}
	return l
}
