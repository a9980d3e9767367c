package cron

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/job"
)

// naps says until when each job needs no attention, so that an idle tick
// parses nothing. It is dropped each hour, in case the world has changed.
type naps struct {
	Hour int64          `json:"hour"`
	Zone string         `json:"zone"`
	Jobs map[string]nap `json:"jobs"`
}

type nap struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
	Until    int64 `json:"until"`
}

// Tick returns the jobs that need a worker, being due or having messages to
// send. It looks at those named, or else at all, and warns of broken ones.
func Tick(h *home.Home, only ...string) (due []string, err error) {
	names := only
	if only == nil {
		if names, err = job.Names(h); err != nil {
			return nil, err
		}
		if err := heartbeat(h); err != nil {
			return nil, err
		}
	}
	path, now := h.Path("var", "cache", "cron.json"), h.Now()
	var old naps
	fresh := naps{Hour: now.Unix() / 3600, Zone: h.Settings.Cron.Zone, Jobs: map[string]nap{}}
	if file.ReadJSON(path, &old) != nil || old.Hour != fresh.Hour || old.Zone != fresh.Zone {
		old.Jobs = nil
		sweep(h)
	}
	for _, name := range names {
		n, err := look(h, name, old.Jobs[name])
		switch {
		case err != nil:
			h.Warnf("%v", err)
		case n.Until <= now.Unix():
			due = append(due, name)
		case time.Since(time.Unix(0, n.Modified)).Abs() > 2*time.Second: // or an edit might keep the same stamp
			fresh.Jobs[name] = n
		}
	}
	if only != nil {
		return due, nil
	}
	if old.Jobs == nil || !maps.Equal(old.Jobs, fresh.Jobs) {
		err = file.WriteJSON(path, fresh)
	}
	waiting, _ := os.ReadDir(statePath(h, "outbox"))
	for _, e := range waiting {
		if !slices.Contains(due, e.Name()) {
			due = append(due, e.Name())
		}
	}
	return due, err
}

// look finds when a job next needs a worker.
func look(h *home.Home, name string, known nap) (nap, error) {
	info, err := os.Stat(job.Path(h, name))
	if err != nil {
		return nap{}, err
	}
	n := nap{Size: info.Size(), Modified: info.ModTime().UnixNano(), Until: known.Until}
	if n == known && n.Until > h.Now().Unix() {
		return n, nil
	}
	j, err := job.Load(h, name)
	if err != nil {
		return n, err
	}
	err = withState(h, name, func(st *state) error {
		was := st.Schedule
		s, err := st.follow(h, j, thisMinute(h))
		if err != nil {
			return fmt.Errorf("%s: %w", job.Path(h, name), err)
		}
		switch next := st.next(s); {
		case st.Running != nil:
			n.Until = h.Now().Unix() + 1
		case !next.IsZero():
			n.Until = next.Unix()
		default:
			if n.Until = h.Now().Unix() + 3600; was != st.Schedule && !st.Resting {
				h.Warnf("%s: its time had passed when it was first seen, so it will not run", job.Path(h, name))
			}
		}
		return nil
	})
	return n, err
}

// heartbeat is written in place and not synced: it is worth little, and comes each minute.
func heartbeat(h *home.Home) error {
	f, err := file.Create(statePath(h, "tick"), os.O_WRONLY)
	if err != nil {
		return err
	}
	_, err = f.WriteString(h.Now().UTC().Format(time.RFC3339) + "\n")
	return errors.Join(err, f.Close())
}

func lastTick(h *home.Home) time.Time {
	b, _ := os.ReadFile(statePath(h, "tick"))
	t, _ := time.Parse(time.RFC3339, strings.TrimSpace(string(b)))
	return t
}

// sweep removes the state of jobs that have been gone for a month.
func sweep(h *home.Home) {
	entries, _ := os.ReadDir(statePath(h, "jobs"))
	for _, e := range entries {
		_, absent := os.Lstat(job.Path(h, e.Name()))
		if info, err := e.Info(); errors.Is(absent, os.ErrNotExist) && err == nil && time.Since(info.ModTime()) > 30*24*time.Hour {
			_ = os.RemoveAll(jobPath(h, e.Name()))
		}
	}
}
