// Package cron runs jobs when they are due. It keeps no time itself: the
// system's scheduler calls Tick, which starts a worker for each due job.
package cron

import (
	"cmp"
	"errors"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/job"
	"hermes/pkg/schedule"
)

// grace is how late a tick may come and still be on time.
const grace = 2 * time.Minute

// state is what this machine knows of a job.
type state struct {
	Schedule string    `json:"schedule"` // with its zone; another one starts afresh
	Said     time.Time `json:"said"`     // when it was first seen, which "in 2 hours" counts from
	Through  time.Time `json:"through"`  // no time up to this one will run again
	Runs     int       `json:"runs"`
	Resting  bool      `json:"resting,omitempty"` // paused, removed or another host's
	Running  *Run      `json:"running,omitempty"`
	Before   string    `json:"before,omitempty"` // a hash of what before printed for the last good run
}

func statePath(h *home.Home, elem ...string) string {
	return h.Path(append([]string{"var", "state", "cron"}, elem...)...)
}

func jobPath(h *home.Home, name string, elem ...string) string {
	return statePath(h, append([]string{"jobs", name}, elem...)...)
}

// withState lets change see a job's state under lock, and saves what it changes.
func withState(h *home.Home, name string, change func(*state) error) error {
	unlock, err := file.Lock(jobPath(h, name, "state.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	path := jobPath(h, name, "state.json")
	var old state
	if err := file.ReadJSON(path, &old); err != nil {
		h.Warnf("%s is damaged (%v), so the job starts from now", path, err)
		old = state{Through: h.Now()}
	}
	st := old
	if err := st.noteCrash(h, name); err != nil {
		return err
	}
	if err := change(&st); err != nil || st == old {
		return err
	}
	return file.WriteJSON(path, st)
}

// The run lock is tried only under the state lock, so that a look at it never turns a worker away.
func lockRun(h *home.Home, name string) (unlock func(), err error) {
	return file.TryLock(jobPath(h, name, "run.lock"))
}

func (st *state) noteCrash(h *home.Home, name string) error {
	if st.Running == nil {
		return nil
	}
	unlock, err := lockRun(h, name)
	if errors.Is(err, file.ErrLocked) {
		return nil
	} else if err != nil {
		return err
	}
	unlock()
	r := *st.Running
	r.Status, r.Reason, st.Running = Failed, "interrupted: its worker was killed, or the machine stopped", nil
	if j, err := job.Load(h, name); err == nil {
		if err := post(h, j, r, ""); err != nil {
			return err
		}
	}
	return record(h, name, r)
}

// follow brings the state in line with the job's file and returns its schedule.
// A job that is new, rescheduled or resumed has nothing to run up to from.
func (st *state) follow(h *home.Home, j *job.Job, from time.Time) (*schedule.Schedule, error) {
	resting := j.Paused || !j.RunsHere()
	said := j.Schedule + "|" + cmp.Or(j.Zone, h.Settings.Cron.Zone)
	if (st.Schedule != said || st.Resting && !resting) && from.After(st.Through) {
		st.Through = from.UTC()
	}
	if st.Schedule != said {
		st.Schedule, st.Said, st.Runs = said, h.Now().UTC().Truncate(time.Minute), 0
	}
	st.Resting = resting
	return j.Times(h, st.Said)
}

// thisMinute is just before the current minute, so that a file saved at 08:59:50 runs at 09:00.
func thisMinute(h *home.Home) time.Time { return h.Now().Truncate(time.Minute).Add(-time.Second) }

// next returns the first time that has not been claimed, or the zero time.
func (st *state) next(s *schedule.Schedule) time.Time {
	if st.Resting || s.Times > 0 && st.Runs >= s.Times {
		return time.Time{}
	}
	return s.Next(st.Through)
}

// Follow takes note at once of a job that was just written, so that it counts from now.
func Follow(h *home.Home, j *job.Job) error {
	return withState(h, j.Name, func(st *state) error {
		_, err := st.follow(h, j, h.Now())
		return err
	})
}

// Forget takes note that a job is gone. Its log and output stay for a month.
func Forget(h *home.Home, name string) error {
	return withState(h, name, func(st *state) error {
		*st = state{Through: st.Through, Running: st.Running}
		return nil
	})
}
