package cron

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/target"
	"hermes/pkg/job"
)

// giveUp is how long a message is tried for.
const giveUp = 24 * time.Hour

// A letter is a message that waits in the outbox until its target takes it.
type letter struct {
	Job    string    `json:"job"`
	Due    time.Time `json:"due"`
	Posted time.Time `json:"posted"`
	Target string    `json:"target"`
	Dir    string    `json:"dir"`
	Text   string    `json:"text"`
	Tries  int       `json:"tries,omitempty"`
	Next   time.Time `json:"next,omitzero"`
	Error  string    `json:"error,omitempty"`
}

func silent(output string) bool {
	output = strings.Trim(output, " \t\r\n*`.")
	return output == "" || strings.EqualFold(output, "[SILENT]")
}

// post puts a run's output, or its failure, in the outbox.
func post(h *home.Home, j *job.Job, r Run, output string) error {
	if r.Status == Failed {
		output = strings.TrimSpace(fmt.Sprintf("The job %s failed: %s\n\n%s", j.Name, r.Reason, output))
	} else if silent(output) {
		return nil
	}
	for _, to := range j.Targets(h) {
		name := fmt.Sprintf("%019d-%s.json", h.Now().UnixNano(), rand.Text()[:6])
		l := letter{Job: j.Name, Due: r.Due, Posted: h.Now().UTC(), Target: to, Dir: j.Dir(h), Text: output}
		if err := file.WriteJSON(statePath(h, "outbox", j.Name, name), l); err != nil {
			return err
		}
	}
	return nil
}

// letters returns the paths of a job's waiting messages, oldest first.
func letters(h *home.Home, name string) []string {
	paths, _ := file.List(statePath(h, "outbox", name), ".json") // writing there would have failed too
	return paths
}

// Deliver sends what a job has waiting, in order. What fails is tried again by
// later ticks, at growing intervals.
func Deliver(ctx context.Context, h *home.Home, name string) error {
	unlock, err := file.TryLock(jobPath(h, name, "deliver.lock"))
	if errors.Is(err, file.ErrLocked) {
		return nil
	} else if err != nil {
		return err
	}
	defer unlock()
	var blocked []string // targets with an earlier message still waiting
	for _, path := range letters(h, name) {
		var l letter
		if damaged := file.ReadJSON(path, &l); damaged != nil {
			err = errors.Join(err, fmt.Errorf("dropped %s: %w", path, damaged), os.Remove(path))
			continue
		}
		stale := h.Now().Sub(l.Posted) > giveUp
		if wait := l.Next.Sub(h.Now()); !stale && slices.Contains(blocked, l.Target) || wait > 0 && wait <= time.Hour {
			blocked = append(blocked, l.Target)
			continue
		}
		if failed := l.attempt(ctx, h, path, stale); failed != nil {
			blocked, err = append(blocked, l.Target), errors.Join(err, failed)
		}
	}
	_ = os.Remove(statePath(h, "outbox", name)) // only if it is empty
	return err
}

func (l *letter) attempt(ctx context.Context, h *home.Home, path string, last bool) error {
	dir := l.Dir
	if _, err := os.Stat(dir); err != nil { // which may be the very failure to report
		dir = h.Dir
	}
	// The target may hold a secret, so it stays out of the arguments.
	env := append(environ(h, nil), target.Variable+"="+l.Target, "HERMES_JOB="+l.Job)
	_, err := sibling(ctx, h, dir, env, l.Text, "hermes-relay", "send", "--title="+l.Job)
	if err == nil {
		return os.Remove(path)
	}
	l.Error = strings.TrimPrefix(err.Error(), "hermes-relay: ")
	if last {
		lost := Run{Job: l.Job, Due: l.Due, Status: Undelivered, Reason: l.Error}
		return errors.Join(err, withState(h, l.Job, func(*state) error { return record(h, l.Job, lost) }), os.Remove(path))
	}
	l.Next = h.Now().UTC().Truncate(time.Minute).Add(min(time.Hour, time.Minute<<min(l.Tries, 6)))
	l.Tries++
	return errors.Join(fmt.Errorf("%s: not delivered yet: %w", l.Job, err), file.WriteJSON(path, l))
}
