package learn

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"hermes/pkg/agent"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/project"
	"hermes/pkg/internal/rule"
	"hermes/pkg/journal"
	"hermes/pkg/learn/internal/draft"
	"hermes/pkg/learn/internal/evidence"
	"hermes/pkg/learn/internal/lesson"
	"hermes/pkg/llm"
	"hermes/pkg/memory"
	"hermes/pkg/run"
	"hermes/pkg/session"
)

const (
	maxPastSessions = 50      // that a drafted rule is tested on
	maxPastLogSize  = 4 << 20 // bytes; a longer one is passed over

	superseded = "its lesson is no longer in memory"
)

// DraftRules drafts a rule for each fact of memory that has not been considered for one, and returns
// the changes and proposals that came of it. dir is the folder whose project's memory is read too.
func DraftRules(ctx context.Context, h *home.Home, parent *run.Record, dir string) ([]*journal.Change, error) {
	w := &worker{home: h, parent: parent}
	err := w.withLock(func() error {
		m, err := w.openModel(ctx, "")
		if err != nil {
			return err
		}
		p, err := lesson.Open(h, parent, w.recordFor(run.Review, session.Event{}), dir, false)
		if err != nil {
			return err
		}
		defer p.Close()
		p.Log = func(e session.Event) error { // there is no session to note it in
			if e.Decision.Action == lesson.Drop {
				h.Warnf("no rule for %q: %s", e.Decision.Text, e.Decision.Why)
			}
			return nil
		}
		facts, err := p.Memory.Facts()
		if err != nil {
			return err
		}
		err = w.draftRules(ctx, m, p, facts, dir, h.Now())
		w.made = p.Made
		return err
	})
	return w.made, err
}

// enforceNew drafts rules for what the pipeline's session has added to memory since the
// user spoke, whether the listener or the agent itself saved it.
func (w *worker) enforceNew(ctx context.Context, m *model, p *lesson.Pipeline, dir string, said time.Time) error {
	if !w.home.Settings.Learn.Rules {
		return nil
	}
	var lines []string
	for c, err := range p.Memory.Journal.Newest(journal.Query{Abridged: true}) {
		if err != nil {
			return err
		}
		if c.Time.Before(said) {
			break
		}
		if c.Session == p.Record.Session {
			lines = append(lines, c.Lessons()...)
		}
	}
	facts, err := p.Memory.Facts()
	if err != nil {
		return err
	}
	isOld := func(f memory.Fact) bool {
		return !slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(f.Text, strings.TrimSpace(line)) })
	}
	return w.draftRules(ctx, m, p, slices.DeleteFunc(facts, isOld), dir, said)
}

func draftedMark(h *home.Home, name string) string { return h.Path("var", "state", "drafted", name) }

func (w *worker) draftRules(ctx context.Context, m *model, p *lesson.Pipeline, facts []memory.Fact, dir string, said time.Time) error {
	facts = slices.DeleteFunc(facts, func(f memory.Fact) bool { return wasConsidered(w.home, rule.NameFor(f.Text)) })
	if len(facts) == 0 {
		return nil
	}
	budget := agent.NewBudget(w.home, p.Record, 0)
	drafter := &draft.Drafter{
		Home: w.home, Policy: p.Policy, Small: m.Small(), Past: w.pastTurns(p.Record.Session, said),
		Complete: func(ctx context.Context, req llm.Request) (*llm.Reply, error) { return budget.Complete(ctx, m, req) },
	}
	for _, f := range facts {
		l := lesson.Lesson{Kind: lesson.Enforced, Scope: lesson.ScopeOf(f.Target), Text: f.Text}
		only := ""
		if f.Target == memory.Project {
			only = project.Name(w.home, dir)
		}
		var err error
		l.Rule, err = drafter.Rule(ctx, f.Text, only)
		if failure, failed := errors.AsType[draft.Failure](err); failed {
			l.Objection = "no draft of a rule passed its tests; of the last, " + string(failure)
			err = nil
		}
		if err == nil {
			_, err = p.Learn(ctx, l, lesson.Evidence{})
		}
		if err != nil && !errors.Is(err, draft.ErrUncheckable) {
			return err
		}
		if err := file.Replace(draftedMark(w.home, rule.NameFor(f.Text)), nil, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// wasConsidered reports whether the named rule has been drafted before, here or on another machine. So one
// that the user has deleted, undone or overridden stays away, and only one whose lesson has come back is drafted again.
func wasConsidered(h *home.Home, name string) bool {
	if file.Exists(draftedMark(h, name)) || file.Exists(h.Path(rule.Path(name))) {
		return true
	}
	for c, err := range journal.New(h, nil).Newest(journal.Query{Paths: []string{rule.Path(name)}}) {
		return err != nil || !strings.HasSuffix(c.Reason, superseded)
	}
	return false
}

// pastTurns returns the work of the session origin, and of the latest others.
func (w *worker) pastTurns(origin string, said time.Time) (turns []draft.Turn) {
	paths, _ := session.List(w.home) // what cannot be read tests nothing
	for i, path := range paths {
		isOrigin := session.IDOf(path) == origin
		info, err := os.Stat(path)
		if !isOrigin && (i >= maxPastSessions || err != nil || info.Size() > maxPastLogSize) {
			continue
		}
		if ep, err := evidence.Read(w.home, path); err == nil && ep.Firsthand() {
			turns = append(turns, draft.Turns(ep, said, isOrigin)...)
		}
	}
	return turns
}

// retireSuperseded deletes the learned rules whose lessons have been replaced or removed.
func (w *worker) retireSuperseded() error {
	rules, _ := rule.Load(w.home) // each run names those that cannot be read
	if len(rules) == 0 {
		return nil
	}
	facts, err := allFacts(w.home)
	if err != nil {
		return err
	}
	curator, err := run.Start(w.home, w.parent, w.recordFor(run.Curator, session.Event{}))
	if err != nil {
		return err
	}
	defer curator.End()
	j := journal.New(w.home, curator)
	j.Made = func(c *journal.Change) { w.made = append(w.made, c) }
	for _, r := range rules {
		source, _, originErr := r.Origin(w.home)
		if originErr != nil || source == rule.Written || r.Name != rule.NameFor(r.Text) || r.Enforces(facts) || wasKept(w.home, r) {
			continue
		}
		_, failed := r.Retire(j, source, superseded)
		if _, isHeld := errors.AsType[*journal.HeldError](failed); !isHeld {
			err = cmp.Or(err, failed)
		}
		_ = os.Remove(draftedMark(w.home, r.Name))
	}
	return err
}

// wasKept reports whether the user has rejected or undone the rule's retirement.
func wasKept(h *home.Home, r *rule.Rule) bool {
	declined, _ := journal.New(h, nil).Select(journal.Query{Paths: []string{rule.Path(r.Name)}, Declined: true})
	return slices.ContainsFunc(declined, func(c *journal.Change) bool { return c.Author == run.Curator })
}

// allFacts returns the facts of every project too.
func allFacts(h *home.Home) (facts []memory.Fact, err error) {
	files, err := memory.Open(h, nil, h.Dir).Everything()
	for _, f := range files {
		for _, e := range f.Entries {
			facts = append(facts, memory.Fact{Text: e.Text, Target: f.Target})
		}
	}
	return facts, err
}
