package cron

import (
	"context"
	"errors"
	"fmt"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/job"
	"hermes/pkg/schedule"
)

// maxMissed bounds the missed times that are recorded one by one.
const maxMissed = 500

// dueTimes returns the firings after one time and up to another, all as missed.
func dueTimes(name string, s *schedule.Schedule, after, until time.Time) (due []Run) {
	missed := func(t time.Time, why string) Run { return Run{Job: name, Due: t.UTC(), Status: Missed, Reason: why} }
	for t := s.Next(after); !t.IsZero() && !t.After(until); t = s.Next(t) {
		if len(due) == maxMissed {
			if last := lastFiring(s, t, until); last.After(t) {
				due = append(due, missed(t, fmt.Sprint("and all others before ", last.Format(time.RFC3339))))
				t = last
			}
		}
		due = append(due, missed(t, ""))
	}
	return due
}

// lastFiring finds the last firing up to until by binary search, starting from a known one.
func lastFiring(s *schedule.Schedule, known, until time.Time) time.Time {
	for until.After(known) {
		middle := known.Add(until.Sub(known) / 2).Truncate(time.Second)
		if t := s.Next(middle); !t.IsZero() && !t.After(until) {
			known = t
		} else {
			until = middle
		}
	}
	return known
}

// claim decides whether a scheduled run starts. It moves Through past all that is
// due before anything runs, so no time can run twice.
func (st *state) claim(h *home.Home, j *job.Job, now time.Time) (*Run, error) {
	s, err := st.reconcile(h, j, thisMinute(h))
	if err != nil || st.next(s).IsZero() {
		return nil, err
	}
	due := dueTimes(j.Name, s, st.Through, now)
	if due == nil {
		return nil, nil
	}
	last := due[len(due)-1]
	st.moveTo(h, last.Due)
	if hasRun(h, j.Name, last.Due) { // the clock has been here before
		return nil, nil
	}
	closed := !s.End.IsZero() && now.Sub(s.End) >= lateTolerance
	if closed || j.Missed == "skip" && now.Sub(last.Due) >= lateTolerance {
		return nil, record(h, j.Name, due...)
	}
	st.Runs++
	return &Run{Job: j.Name, Due: last.Due}, record(h, j.Name, due[:len(due)-1]...)
}

// Work runs a job if it is due and not running. Otherwise it returns nil.
func Work(ctx context.Context, h *home.Home, j *job.Job) (*Run, error) {
	r, _, err := perform(ctx, h, j, true, func(st *state) (*Run, error) { return st.claim(h, j, h.Now()) })
	if errors.Is(err, file.ErrLocked) {
		return nil, nil
	}
	return r, err
}

// RunNow runs a job just as Work would, but uses up none of its times.
func RunNow(ctx context.Context, h *home.Home, j *job.Job, deliver bool) (r *Run, output string, err error) {
	r, output, err = perform(ctx, h, j, deliver, func(*state) (*Run, error) {
		return &Run{Job: j.Name, Due: h.Now().UTC().Truncate(time.Second), Manual: true}, nil
	})
	if errors.Is(err, file.ErrLocked) {
		err = exit.Temporary.Errorf("%s is running already", j.Name)
	}
	return r, output, err
}

func perform(ctx context.Context, h *home.Home, j *job.Job, deliver bool, claim func(*state) (*Run, error)) (*Run, string, error) {
	w := &worker{home: h, job: j}
	unlock := func() {}
	defer func() { unlock() }()
	err := withState(h, j.Name, func(st *state) error {
		release, err := lockRun(h, j.Name)
		if err != nil {
			return err
		}
		unlock = release
		w.run, err = claim(st)
		if w.run != nil {
			w.run.Started = h.Now().UTC()
			w.seen = st.Before
			st.Running = w.run
		}
		return err
	})
	if err != nil || w.run == nil {
		return nil, "", err
	}
	output := w.work(ctx)
	var saveErr error
	if output != "" {
		saveErr = saveOutput(h, w.run, output)
	}
	if deliver {
		saveErr = errors.Join(saveErr, enqueue(h, j, *w.run, output, w.untrusted))
	}
	err = withState(h, j.Name, func(st *state) error {
		st.Running = nil
		if w.run.Status == OK {
			st.Before = w.seen
		}
		return record(h, j.Name, *w.run)
	})
	if err := proposeScript(h, j); err != nil {
		h.Warnf("no script could be proposed for %s: %v", j.Name, err)
	}
	return w.run, output, errors.Join(saveErr, err)
}
