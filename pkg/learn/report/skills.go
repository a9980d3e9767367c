package report

import (
	"errors"
	"path"
	"slices"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/journal"
	"hermes/pkg/learn/eval"
	"hermes/pkg/llm"
	"hermes/pkg/run"
	"hermes/pkg/session"
	"hermes/pkg/skill"
)

// addSkillRoutines groups the runs that used a learned skill with the session that
// taught it, however differently their requests were worded.
func (r *Report) addSkillRoutines(h *home.Home, library *skill.Library) error {
	paths := []string{}
	for _, st := range r.Skills {
		paths = append(paths, path.Join(st.HomeDir(), "SKILL.md"))
	}
	changes, errChanges := library.Journal.Select(journal.Query{Paths: paths, Abridged: true})
	uses, errUses := library.Uses()
	var routines []Routine
	for _, st := range r.Skills {
		created := creation(changes, st.Skill)
		if created == nil {
			continue
		}
		routine := Routine{Name: "skill: " + st.ID, Skill: st.ID, Runs: []Run{teachingRun(h, created)}}
		for _, u := range uses {
			if u.Skill != st.ID || u.Time.Before(r.Since) || u.Time.Before(created.Time) {
				continue
			}
			runs := runsOf(h, u.Session)
			i := slices.IndexFunc(runs, func(run timedRun) bool { return !run.Time.Before(u.Time) })
			if i >= 0 && runs[i].began.After(created.Time) {
				routine.Runs = append(routine.Runs, runs[i].Run)
			}
		}
		if routine.Runs[0].Session != "" && len(routine.Runs) > 1 {
			routine.weigh(learningCost(h, created, r.Proofs[st.ID]))
			routines = append(routines, routine)
		}
	}
	r.Routines = slices.Insert(r.Routines, 0, routines...)
	return errors.Join(errChanges, errUses)
}

// weigh sets what a skill's uses have saved, net of what it took to learn it.
func (r *Routine) weigh(learning Amount) {
	first, uses := r.Runs[0], r.Runs[1:]
	saved := Amount{Cost: new(0.0)}
	saved.add(len(uses), first.Tokens, first.Cost)
	for _, use := range uses {
		saved.add(-1, use.Tokens, use.Cost)
	}
	saved.add(-1, learning.Tokens, learning.Cost)
	r.Learning, r.Saved = &learning, &saved
}

// learningCost adds up what was spent on learning from the session that made a change, and on the proof.
func learningCost(h *home.Home, c *journal.Change, proof eval.Proof) Amount {
	cost := Amount{Cost: new(0.0)}
	for day := -1; day <= 1; day++ { // a review may span midnight
		charges, _, _ := run.Charges(h, c.Time.AddDate(0, 0, day), 0) // addSpending reports a ledger that cannot be read
		for _, charge := range charges {
			if charge.Source == session.SourceLearn && charge.Session == c.Session {
				cost.add(1, charge.Tokens, charge.Cost)
			}
		}
	}
	if proof.Tokens > 0 {
		cost.add(1, proof.Tokens, proof.Cost)
	}
	return cost
}

// creation returns the change with which a session last created s, if one did.
func creation(changes []*journal.Change, s *skill.Skill) *journal.Change {
	creates := func(e journal.Edit) bool { return e.Before == nil && e.Path == path.Join(s.HomeDir(), "SKILL.md") }
	for _, c := range slices.Backward(changes) {
		if c.Session != "" && c.Undoes == "" && slices.ContainsFunc(c.Files, creates) {
			return c
		}
	}
	return nil
}

// teachingRun adds up the runs of a session that led to a change. Its Session is empty if the log is gone.
func teachingRun(h *home.Home, c *journal.Change) (sum Run) {
	var spent llm.Usage
	for _, run := range runsOf(h, c.Session) {
		if run.began.Before(c.Time) {
			spent.Add(llm.Usage{Input: run.Tokens, Cost: run.Cost})
			sum = Run{run.Session, run.Time, run.Exit, sum.Calls + run.Calls, spent.Tokens(), spent.Cost}
		}
	}
	return sum
}

type timedRun struct {
	Run
	began time.Time
}

// runsOf returns the runs of a session that have ended. A log that is gone has none.
func runsOf(h *home.Home, id string) (runs []timedRun) {
	log, err := session.Find(h, id)
	if err != nil {
		return nil
	}
	var run timedRun
	for e := range session.Events(h, log) {
		switch {
		case e.FromUser() && run.began.IsZero():
			run.began = e.Time
		case e.IsMessage():
			run.Calls += len(e.ToolCalls)
		case e.Type == session.TypeEnd && e.Usage != nil && e.Exit != nil:
			run.Run = Run{id, e.Time, *e.Exit, run.Calls, e.Usage.Tokens(), e.Usage.Cost}
			runs = append(runs, run)
			run = timedRun{}
		}
	}
	return runs
}
