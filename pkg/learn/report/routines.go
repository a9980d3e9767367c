package report

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"hermes/pkg/home"
	"hermes/pkg/internal/text"
	"hermes/pkg/session"
)

// A Routine is work that recurs: a job, a request that differs only in its numbers, or what a learned skill is for.
type Routine struct {
	Name  string `json:"name"`
	Skill string `json:"skill,omitempty"` // if set, the first run taught this skill and the others used it
	Runs  []Run  `json:"runs"`            // oldest first

	// Of a skill: what it took to learn and prove it, and what its uses have saved after that.
	// A use saves the difference between it and the first run, so a loss is negative.
	Learning *Amount `json:"learning,omitempty"`
	Saved    *Amount `json:"saved,omitempty"`
}

// An Amount is tokens, and their cost in dollars if all of it is known.
type Amount struct {
	Tokens int      `json:"tokens"`
	Cost   *float64 `json:"cost,omitempty"`
}

// add adds so many times the tokens and the cost.
func (a *Amount) add(times, tokens int, cost *float64) {
	a.Tokens += times * tokens
	if a.Cost != nil && cost != nil {
		*a.Cost += float64(times) * *cost
	} else {
		a.Cost = nil
	}
}

// A Run is what a routine took once.
type Run struct {
	Session string    `json:"session"`
	Time    time.Time `json:"time"`
	Exit    int       `json:"exit"`
	Calls   int       `json:"tool_calls"`
	Tokens  int       `json:"tokens"`
	Cost    *float64  `json:"cost,omitempty"`
}

func (r *Report) addRoutines(h *home.Home) error {
	paths, err := session.List(h)
	indexes := map[string]int{}
	for _, path := range slices.Backward(paths) {
		if info, err := os.Stat(path); err != nil || info.ModTime().Before(r.Since) {
			continue
		}
		name, first := firstRun(h, path)
		if name == "" || first.Time.Before(r.Since) {
			continue
		}
		key := name
		if !strings.HasPrefix(name, jobLabel) {
			key = strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) }), " ")
		}
		if _, ok := indexes[key]; !ok {
			indexes[key] = len(r.Routines)
			r.Routines = append(r.Routines, Routine{Name: text.Excerpt(name, 60)})
		}
		r.Routines[indexes[key]].Runs = append(r.Routines[indexes[key]].Runs, first)
	}
	r.Routines = slices.DeleteFunc(r.Routines, func(r Routine) bool { return len(r.Runs) < 2 })
	for _, routine := range r.Routines {
		slices.SortStableFunc(routine.Runs, func(a, b Run) int { return a.Time.Compare(b.Time) })
	}
	slices.SortStableFunc(r.Routines, func(a, b Routine) int { return len(b.Runs) - len(a.Runs) })
	return err
}

const jobLabel = "job: "

// firstRun returns a session's job or first request, and what its first run cost. The name
// is empty if that run has not ended, or the session is a delegate's or a review's.
func firstRun(h *home.Home, path string) (name string, r Run) {
	r.Session = session.IDOf(path)
	for e, err := range session.Events(h, path) {
		switch {
		case err != nil:
			h.Warnf("skipped a session: %v", err)
		case e.Type == session.TypeSession && (e.Parent != "" || e.Source == session.SourceLearn || e.Source == session.SourceEach):
			return "", r
		case e.Type == session.TypeSession && e.Job != "":
			name = jobLabel + e.Job
		case e.FromUser():
			name = cmp.Or(name, e.Words())
		case e.IsMessage():
			r.Calls += len(e.ToolCalls)
		case e.Type == session.TypeEnd && e.Usage != nil && e.Exit != nil:
			r.Time = e.Time
			r.Exit = *e.Exit
			r.Tokens = e.Usage.Tokens()
			r.Cost = e.Usage.Cost
			return name, r
		}
	}
	return "", r
}
