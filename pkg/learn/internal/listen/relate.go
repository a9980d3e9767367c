package listen

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hermes/pkg/internal/text"
	"hermes/pkg/internal/words"
	"hermes/pkg/learn/internal/lesson"
	"hermes/pkg/learn/internal/speech"
	"hermes/pkg/memory"
	"hermes/share"
)

// closest returns the fact that the model chose, unless another has most of the very words that were said.
func closest(said string, chosen memory.Fact, facts []memory.Fact) memory.Fact {
	for _, f := range facts {
		if keywordOverlap(said, f.Text) > max(0.5, keywordOverlap(said, chosen.Text)) {
			chosen = f
		}
	}
	return chosen
}

// relate decides whether said repeats, replaces or adds to an old fact. compared is
// the model's first answer. A small model takes any two rules on one topic
// for a repeat or a conflict, and judges better when it sees the two alone.
func (l *Listener) relate(ctx context.Context, said lesson.Lesson, old memory.Fact, compared string) (lesson.Lesson, error) {
	agrees, conflicts := compared == "agree", compared == "conflict"
	isWider := old.Target == memory.Project && said.Scope != lesson.Project
	isException := old.Target != memory.Project && said.Scope == lesson.Project
	if !agrees && isException || !conflicts && isWider { // then both are needed
		return said, nil
	}
	relation, err := l.Compare(ctx, old.Text, said.Quote)
	switch {
	case err != nil:
		return said, err
	case !conflicts && relation == Same, agrees && relation == Extra && keywordOverlap(old.Text, said.Text) == 1:
		said.Objection = fmt.Sprintf("it is known already, as %q", text.Excerpt(old.Text, 80))
	case relation != Extra:
		said.Replaces = []string{old.Text}
		if !isWider {
			said.Scope = lesson.ScopeOf(old.Target)
		}
		if agrees || relation != Change || old.Target == memory.Tone || speech.SaysSeveralThings(old.Text) {
			said.Doubt = lesson.PartlyTrue
		}
	}
	return said, nil
}

// How a statement can stand to an earlier one. share/prompts/compare-small.md explains them.
const (
	Same   = "same"
	Extra  = "extra"
	Change = "change"
)

// Compare returns how a statement stands to an earlier one, or "" if the model's answer could not be read.
func (l *Listener) Compare(ctx context.Context, earlier, now string) (relation string, err error) {
	input := share.Prompt("compare-small-message",
		"earlier", text.Excerpt(earlier, maxSentenceBytes), "now", text.Excerpt(now, maxSentenceBytes))
	answer, err := ask[struct{ Relation string }](ctx, l, "compare-small", input,
		object(field{"earlier", aString}, field{"now", aString}, field{"relation", oneOf(Same, Extra, Change)}))
	if errors.Is(err, ErrUnreadable) {
		return "", nil
	}
	return answer.Relation, err
}

// shortlist returns at most n facts: those that share words with said, and then the latest.
func shortlist(facts []memory.Fact, said string, n int) []memory.Fact {
	var texts []string
	for _, f := range facts {
		texts = append(texts, f.Text)
	}
	chosen := words.Related(said, texts, n)
	for _, overflow := range []bool{false, true} {
		for _, f := range slices.Backward(facts) {
			if f.Overflow == overflow && len(chosen) < n && !slices.Contains(chosen, f.Text) {
				chosen = append(chosen, f.Text)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(facts), func(f memory.Fact) bool { return !slices.Contains(chosen, f.Text) })
}

// keywordOverlap returns the fraction of a's keywords that b also has.
func keywordOverlap(a, b string) float64 {
	all, theirs := words.Keywords(a), words.Keywords(b)
	total := len(all)
	shared := slices.DeleteFunc(all, func(k string) bool { return !slices.Contains(theirs, k) })
	return float64(len(shared)) / float64(max(total, 1))
}
