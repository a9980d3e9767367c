package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hermes/pkg/internal/text"
	"hermes/pkg/internal/words"
	"hermes/pkg/learn/internal/lesson"
	"hermes/pkg/learn/internal/listen"
)

const (
	maxProposals = 30 // of one survey: about what memory holds, and what a person will read
	maxCompared  = 2  // themes that one lesson is compared with, at a request each
)

// A Proposal is something lasting that a survey found, and that now waits for the user.
type Proposal struct {
	ID     string    `json:"id"`
	Text   string    `json:"text"`
	Scope  string    `json:"scope"`
	Folder string    `json:"cwd,omitempty"` // where it was last said, if the scope is project
	Times  int       `json:"times"`         // that it was said
	Last   time.Time `json:"last"`
}

// A theme is a lesson, and all the sayings that teach it in whatever words.
type theme struct {
	lesson.Lesson
	project string    // empty unless the lesson is about one
	sayings []*saying // the first gave the lesson its wording
}

func (t *theme) times() (n int) {
	for _, said := range t.sayings {
		n += len(said.times)
	}
	return n
}

func (t *theme) doubts() int {
	if t.Doubt != "" {
		return 1
	}
	return 0
}

// tally counts a lesson toward its theme. If the user has since changed their mind, it returns that as an objection.
func (s *Survey) tally(ctx context.Context, listener *listen.Listener, l lesson.Lesson, said *saying) (objection string, err error) {
	if l.Scope == lesson.Tone && len(l.Replaces) == 0 {
		l.Scope = lesson.User // it was asked of another agent, so it says what the user likes and not who Hermes is
	}
	own := &theme{Lesson: l}
	if l.Scope == lesson.Project {
		own.project = said.project
	}
	t, relation, err := s.related(ctx, listener, own)
	switch {
	case err != nil:
		return "", err
	case relation == listen.Change && !listener.Small && t.sayings[0].Time.After(said.Time) && !t.sayings[0].untrusted:
		return fmt.Sprintf("you later said %q", text.Excerpt(t.Quote, 80)), nil
	case relation != listen.Same:
		t = own
		s.themes = append(s.themes, t)
	}
	if !slices.Contains(t.sayings, said) {
		t.sayings = append(t.sayings, said)
		said.undecided++
	}
	return "", nil
}

// related returns a theme that says the same as own, or else one that contradicts it, and which of the
// two. Shared keywords only choose what the model compares: "tabs, not spaces" has those of its opposite.
func (s *Survey) related(ctx context.Context, listener *listen.Listener, own *theme) (found *theme, relation string, err error) {
	var texts []string
	byText := map[string]*theme{}
	for _, t := range s.themes {
		if t.project != own.project {
			continue
		}
		if words.Same(t.Text, own.Text) {
			return t, listen.Same, nil
		}
		texts = append(texts, t.Text)
		byText[t.Text] = t
	}
	for _, later := range words.Related(own.Text, texts, maxCompared) {
		answer, err := listener.Compare(ctx, own.Text, later)
		if err != nil || answer == listen.Same {
			return byText[later], answer, err
		}
		if answer == listen.Change && found == nil {
			found, relation = byText[later], answer
		}
	}
	return found, relation, nil
}

// propose sends the most repeated themes through the pipeline.
func (s *Survey) propose(ctx context.Context) (proposed []Proposal, err error) {
	slices.SortStableFunc(s.themes, func(a, b *theme) int { return cmp.Or(b.times()-a.times(), a.doubts()-b.doubts()) })
	for i, t := range s.themes {
		if len(proposed) == maxProposals {
			s.worker.home.Warnf("%d more things that you said less often are left for the next time", len(s.themes)-i)
			break
		}
		p, err := s.proposeTheme(ctx, t)
		if p != nil {
			proposed = append(proposed, *p)
		}
		if err != nil {
			return proposed, err
		}
	}
	return proposed, nil
}

// proposeTheme returns nil if the pipeline dropped the lesson.
func (s *Survey) proposeTheme(ctx context.Context, t *theme) (*Proposal, error) {
	last := t.sayings[0]
	p, err := s.pipelineFor(last)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	l := t.Lesson
	l.Doubt = t.whyHeld()
	d, err := p.Learn(ctx, l, last.Evidence())
	if err != nil {
		return nil, err
	}
	for _, said := range t.sayings {
		said.decisions = append(said.decisions, d)
		said.undecided--
		err = errors.Join(err, said.markHeard(s.worker.home))
	}
	if d.Action != lesson.Propose {
		return nil, err
	}
	proposal := &Proposal{ID: d.Change, Text: d.Text, Scope: d.Scope, Times: t.times(), Last: last.Time}
	if t.project != "" {
		proposal.Folder = last.session.Cwd
	}
	return proposal, err
}

func (t *theme) whyHeld() string {
	last := t.sayings[0]
	date := last.Time.Local().Format(time.DateOnly)
	why := fmt.Sprintf("you said it to %s on %s", last.session.Origin, date)
	if n := t.times(); n > 1 {
		why = fmt.Sprintf("you said it %d times, last to %s on %s", n, last.session.Origin, date)
	}
	if last.untrusted {
		why += "; a script may have sent it"
	}
	if t.Doubt != "" {
		why += "; " + t.Doubt
	}
	return why
}
