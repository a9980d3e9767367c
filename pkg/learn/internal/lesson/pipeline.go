package lesson

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"hermes/pkg/home"
	"hermes/pkg/journal"
	"hermes/pkg/memory"
	"hermes/pkg/policy"
	"hermes/pkg/run"
	"hermes/pkg/run/ask"
	"hermes/pkg/session"
	"hermes/pkg/shell"
	"hermes/pkg/skill"
)

// What can be done with a lesson.
const (
	Apply   = "apply"
	Propose = "propose"
	Drop    = "drop"
)

// A Pipeline checks lessons and commits them. No lesson reaches the journal any other way.
type Pipeline struct {
	Record *run.Record
	Policy *policy.Policy
	Memory *memory.Store
	Skills *skill.Library

	// Log gets each decision.
	Log func(session.Event) error
	// Made is the changes and proposals so far.
	Made []*journal.Change

	home  *home.Home
	shell *shell.Shell
}

// Open returns a pipeline for lessons about the folder dir, whose changes and
// charges are made in the name of want. The caller sets Log, and closes it.
func Open(h *home.Home, parent *run.Record, want run.Record, dir string, untrusted bool) (_ *Pipeline, err error) {
	p := &Pipeline{home: h}
	if p.Record, err = run.Start(h, parent, want); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			p.Close()
		}
	}()
	if untrusted {
		if err := p.Record.MarkUntrusted(); err != nil {
			return nil, err
		}
	}
	if p.shell, err = shell.Open(h, p.Record, dir); err != nil {
		return nil, err
	}
	if p.Policy, err = policy.New(h, p.Record, p.shell); err != nil {
		return nil, err
	}
	p.Memory = memory.Open(h, p.Record, dir)
	p.Skills = skill.Open(h, p.Record, dir)
	p.Skills.Journal = p.Memory.Journal
	p.Memory.Journal.Made = func(c *journal.Change) { p.Made = append(p.Made, c) }
	return p, nil
}

// Close ends the pipeline's run.
func (p *Pipeline) Close() {
	if p.shell != nil {
		p.shell.Close()
	}
	p.Record.End()
}

// Learn checks l against the evidence, then applies, proposes or drops it, and
// logs which and why. An error means that it is worth trying again.
func (p *Pipeline) Learn(ctx context.Context, l Lesson, ev Evidence) (session.Decision, error) {
	known, err := p.Memory.Facts()
	if err != nil {
		return session.Decision{}, err
	}
	l, replaced := ev.check(l, known)
	guarded, err := p.whyGuarded(l)
	if err != nil {
		return session.Decision{}, err
	}
	l.Doubt = cmp.Or(guarded, l.Doubt)
	d, err := p.decide(ctx, l, replaced)
	if err != nil {
		return d, err
	}
	redact := p.home.Redact
	d.Kind, d.Scope, d.Replaces = string(l.Kind), string(l.Scope), l.Replaces
	d.Why, d.Text, d.Quote = redact(d.Why), redact(l.summary()), redact(l.Quote)
	p.home.Log.Info().Str("session", p.Record.Session).Str("kind", d.Kind).Str("scope", d.Scope).
		Str("action", d.Action).Str("why", withoutQuotes(d.Why)).Str("change", d.Change).Msg("lesson")
	return d, p.Log(session.Event{Type: session.TypeLesson, Time: p.home.Now().UTC(), Decision: &d})
}

// whyGuarded returns the reason why changing l's skill needs the user's approval, or "".
func (p *Pipeline) whyGuarded(l Lesson) (string, error) {
	if l.Skill == nil {
		return "", nil
	}
	p.Skills.Refresh()
	guarded, err := p.Skills.Guarded(p.Record.Session)
	s, notFound := p.Skills.Find(l.Skill.Name)
	if notFound != nil || l.Skill.Action == "create" {
		return "", err
	}
	return guarded[s.HomeDir()], err
}

func (p *Pipeline) decide(ctx context.Context, l Lesson, replaced []memory.Fact) (session.Decision, error) {
	if l.Objection != "" {
		return session.Decision{Action: Drop, Why: l.Objection}, nil
	}
	call := l.asCall()
	p.Policy.Ask = func(_ context.Context, q ask.Question) (string, error) { // nobody can be asked now, so make it a proposal
		l.Doubt = cmp.Or(l.Doubt, q.Text)
		return ask.Once, nil
	}
	err := p.Policy.Before(ctx, call)
	p.Policy.Ask = ask.Nobody
	if err != nil {
		// What follows the first sentence is advice for an agent in the middle of a task.
		why, _, _ := strings.Cut(err.Error(), ". Do not")
		return session.Decision{Action: Drop, Why: why}, context.Cause(ctx)
	}
	change, err := p.commit(l, replaced)
	d := session.Decision{Action: Drop, Why: "it is known already"}
	held, isHeld := errors.AsType[*journal.HeldError](err)
	switch _, isIOError := errors.AsType[*fs.PathError](err); {
	case isHeld:
		d = session.Decision{Action: Propose, Why: held.Proposal.Held, Change: held.Proposal.ID}
	case isIOError:
		return d, err
	case err != nil:
		d.Why = err.Error()
	case change != nil:
		d = session.Decision{Action: Apply, Why: whyApplied[l.Kind], Change: change.ID}
		if slices.ContainsFunc(change.Files, addsToOverflow) {
			d.Why += "; memory is full, so it went to a note"
		}
	}
	_ = p.Policy.After(ctx, call, d.Action+": "+d.Why) // a veto only withholds a result, and has warned the user
	return d, nil
}

func addsToOverflow(e journal.Edit) bool {
	return strings.HasPrefix(e.Path, journal.Overflow) && len(e.Added()) > 0
}

var whyApplied = map[Kind]string{
	Statement: "you said it, and a second reading confirmed that it lasts",
	Finding:   "the session shows it",
	Procedure: "the session shows it, and the work succeeded",
	Enforced:  "it caught a counter-example, and passed good and unrelated work",
	Tidying:   "it follows from memory and from what you said",
}

func (p *Pipeline) commit(l Lesson, replaced []memory.Fact) (*journal.Change, error) {
	j := p.Memory.Journal
	j.Hold = l.Doubt
	j.Stated = l.Kind == Statement
	if l.Skill != nil {
		return p.Skills.Apply(*l.Skill)
	}
	if l.Rule != nil {
		return l.Rule.Save(j)
	}
	return p.Memory.Keep(l.reason(), targets[l.Scope], l.Text, replaced...)
}

// reason leaves out the quote, so that forgetting a session leaves none of its
// words in the journal. It has the text whole or not at all, so that a purge finds it.
func (l Lesson) reason() string {
	switch {
	case l.Reason != "":
		return l.Reason
	case l.Text == "":
		return "remove an entry"
	case len(l.Text) > 200 || strings.Contains(l.Text, "\n"):
		return "learn a " + string(l.Kind)
	}
	return "learn: " + l.Text
}

// withoutQuotes leaves out what a reason quotes. Hermes's own log must hold
// none of the user's words, since it stays when a session is forgotten.
func withoutQuotes(why string) string {
	first, last := strings.IndexByte(why, '"'), strings.LastIndexByte(why, '"')
	if first < 0 {
		return why
	}
	return why[:first] + "…" + why[last+1:]
}
