package rule

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"hermes/pkg/home"
	"hermes/pkg/internal/text"
	"hermes/pkg/internal/words"
	"hermes/pkg/journal"
	"hermes/pkg/memory"
	"hermes/pkg/run"
)

// A Source says who is behind a rule.
type Source string

// The sources.
const (
	Written  Source = "yours"    // the user wrote it, or has edited it
	Accepted Source = "accepted" // it was a proposal
	Learned  Source = "learned"  // nobody has approved it, so it never fails a run
)

// Origin returns the rule's source and, unless the user wrote it, the change that made it. It
// goes by the journal and not by a key in the file, which the rule's author could leave out.
func (r *Rule) Origin(h *home.Home) (Source, *journal.Change, error) {
	for c, err := range journal.New(h, nil).Newest(journal.Query{Paths: []string{Path(r.Name)}}) {
		if err != nil {
			return Written, nil, err
		}
		if c.Undoes != "" || c.UndoneBy != "" || c.Rejected != nil {
			continue
		}
		switch {
		case c.Author == run.User, !slices.ContainsFunc(c.Files, r.isResultOf):
			return Written, nil, nil
		case c.Held != "":
			return Accepted, c, nil
		}
		return Learned, c, nil
	}
	return Written, nil, nil
}

func (r *Rule) isResultOf(e journal.Edit) bool {
	return e.Path == Path(r.Name) && text.Decode(e.After.Bytes()) == r.source
}

// Enforces reports whether one of the facts is the lesson that the rule was learned from.
func (r *Rule) Enforces(facts []memory.Fact) bool {
	return slices.ContainsFunc(facts, func(f memory.Fact) bool { return words.Same(f.Text, r.Text) })
}

// NameFor returns the name of the rule that is learned from a lesson. It is the same on every
// machine, and holds none of the lesson's words, which a purge could not take out of a path.
func NameFor(lesson string) string {
	return fmt.Sprintf("learned-%.4x", sha256.Sum256([]byte(lesson)))
}

// Save writes the rule through the journal.
func (r *Rule) Save(j *journal.Journal) (*journal.Change, error) {
	return j.Commit("enforce a lesson", func(tx *journal.Tx) error { return tx.Write(Path(r.Name), []byte(r.source)) })
}

// Retire deletes the rule through the journal. If it is not merely learned, that is only proposed.
func (r *Rule) Retire(j *journal.Journal, source Source, why string) (*journal.Change, error) {
	return j.Commit("retire a rule: "+why, func(tx *journal.Tx) error {
		if source != Learned {
			tx.Hold("you wrote or accepted the rule")
		}
		return tx.Remove(Path(r.Name))
	})
}
