// Package report adds up what Hermes has learned, what that cost, and whether
// recurring work is getting any cheaper.
package report

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/sweep"
	"hermes/pkg/journal"
	"hermes/pkg/learn"
	"hermes/pkg/learn/eval"
	"hermes/pkg/memory"
	"hermes/pkg/run"
	"hermes/pkg/session"
	"hermes/pkg/skill"
)

// A Report covers the days from Since until now.
type Report struct {
	Since    time.Time        `json:"since"`
	Learned  []Lesson         `json:"learned"` // not undone, newest first
	Declined int              `json:"declined"`
	Pending  int              `json:"pending"`
	Memory   []Memory         `json:"memory"`
	Skills   []skill.Standing `json:"skills"` // that were learned or used
	Spent    []Spending       `json:"spent"`  // by source, and last the total
	Routines []Routine        `json:"recurring"`

	Rules  []learn.RuleRecord    `json:"rules"`
	Proofs map[string]eval.Proof `json:"proofs"` // of the latest change to each of Skills, by its ID
}

// A Lesson is a change that the user did not make.
type Lesson struct {
	ID     string     `json:"id"`
	Time   time.Time  `json:"time"`
	Author run.Author `json:"author"`
	Gist   string     `json:"gist"`
}

// Memory is how full one bounded file is.
type Memory struct {
	Target memory.Target `json:"target"`
	memory.Usage
}

// Spending is what the runs of one source spent.
type Spending struct {
	Source   string    `json:"source"`
	Requests int       `json:"requests"`
	Tokens   int       `json:"tokens"`
	Cost     float64   `json:"cost"`     // dollars, as far as known
	Unpriced int       `json:"unpriced"` // requests
	Daily    []float64 `json:"daily_tokens"`
}

// Make reports on the last days, today included, as seen from the folder dir.
func Make(h *home.Home, r *run.Record, dir string, days int) (*Report, error) {
	y, m, d := h.Now().Local().Date()
	report := &Report{Since: time.Date(y, m, d+1-days, 0, 0, 0, 0, time.Local), Learned: []Lesson{}, Routines: []Routine{}}
	if days > sweep.LedgerDays {
		h.Warnf("spending is kept for only %d days", sweep.LedgerDays)
	}
	if err := report.addChanges(journal.New(h, r)); err != nil {
		return nil, err
	}
	rules, err := learn.Rules(h)
	if err != nil {
		h.Warnf("%v", err)
	}
	report.Rules = append([]learn.RuleRecord{}, rules...)
	return report, errors.Join(
		report.addMemory(memory.Open(h, r, dir)),
		report.addSkills(h, skill.Open(h, r, dir)),
		report.addSpending(h, days),
		report.addRoutines(h),
		report.addSkillRoutines(h, skill.Open(h, r, dir)),
	)
}

func (r *Report) addChanges(j *journal.Journal) error {
	for c, err := range j.Newest(journal.Query{Abridged: true}) {
		if err != nil {
			return err
		}
		if c.Time.Before(r.Since) {
			break
		}
		switch {
		case c.Author == run.User, c.Undoes != "":
		case c.Declined():
			r.Declined++
		default:
			r.Learned = append(r.Learned, Lesson{c.ID, c.Time, c.Author, learn.Gist(c)})
		}
	}
	pending, err := j.Pending()
	r.Pending = len(pending)
	return err
}

func (r *Report) addMemory(store *memory.Store) error {
	for _, t := range memory.Targets() {
		f, err := store.Read(t)
		if err != nil {
			return err
		}
		r.Memory = append(r.Memory, Memory{t, f.Usage})
	}
	return nil
}

func (r *Report) addSkills(h *home.Home, library *skill.Library) error {
	standings, err := library.Standings(library.Usable()...)
	r.Skills = slices.DeleteFunc(standings, func(st skill.Standing) bool { return st.Uses == 0 && st.Author != skill.ByAgent })
	slices.SortStableFunc(r.Skills, func(a, b skill.Standing) int { return b.Uses - a.Uses })
	r.Proofs = map[string]eval.Proof{}
	for _, st := range r.Skills {
		r.Proofs[st.ID] = eval.ProofOfSkill(h, st.Skill)
	}
	return err
}

func (r *Report) addSpending(h *home.Home, days int) error {
	total := Spending{Source: "total", Daily: make([]float64, days)}
	for day := range days {
		charges, _, err := run.Charges(h, r.Since.AddDate(0, 0, day), 0)
		if err != nil {
			return err
		}
		for _, c := range charges {
			source := cmp.Or(c.Source, session.SourceCLI)
			i := slices.IndexFunc(r.Spent, func(s Spending) bool { return s.Source == source })
			if i < 0 {
				i = len(r.Spent)
				r.Spent = append(r.Spent, Spending{Source: source, Daily: make([]float64, days)})
			}
			r.Spent[i].add(day, c)
			total.add(day, c)
		}
	}
	slices.SortFunc(r.Spent, func(a, b Spending) int { return cmp.Compare(a.Source, b.Source) })
	r.Spent = append(r.Spent, total)
	return nil
}

func (s *Spending) add(day int, c run.Charge) {
	s.Requests++
	s.Tokens += c.Tokens
	s.Daily[day] += float64(c.Tokens)
	if c.Cost == nil {
		s.Unpriced++
	} else {
		s.Cost += *c.Cost
	}
}
