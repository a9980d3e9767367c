package learn

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/journal"
	"hermes/pkg/run"
	"hermes/pkg/session"
)

const (
	queueDir     = "var/state/reviews"
	reviewerLock = "var/state/reviewer.lock" // held by the one process that reviews

	day         = 24 * time.Hour
	worryingTry = 3
)

// A ticket is a file in the queue. It is removed only after the session's log
// says that it was reviewed, so a crash neither loses a review nor repeats one.
type ticket struct {
	Session string    `json:"session"`
	Why     []string  `json:"why"`
	Time    time.Time `json:"time"`
	Through int       `json:"through"` // the log's last line then
	Tries   int       `json:"tries,omitempty"`
	Error   string    `json:"error,omitempty"`
	Retry   time.Time `json:"retry,omitzero"`

	path string
}

func (t *ticket) save() error { return file.WriteJSON(t.path, t) }

// ticketPaths returns the queue, oldest session first.
func ticketPaths(h *home.Home) []string {
	paths, _ := file.List(h.Path(queueDir), ".json") // writing there would have failed too
	return paths
}

// readTicket makes do with the file's name if its content is damaged.
func readTicket(path string) *ticket {
	t := &ticket{path: path}
	if file.ReadJSON(path, t) != nil || t.Session == "" {
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		t.Session = strings.TrimSuffix(name, filepath.Ext(name))
	}
	return t
}

// enqueue asks for a review of s.
func (s *story) enqueue(h *home.Home, why []string) error {
	name := fmt.Sprintf("%s.%s.json", s.header.ID, strings.ToLower(rand.Text()[:6]))
	t := &ticket{Session: s.header.ID, Why: why, Time: h.Now().UTC(), Through: s.lines, path: h.Path(queueDir, name)}
	if err := t.save(); err != nil {
		return err
	}
	return startReviewer(h)
}

// takeTurn waits to be the one process that reviews. Runs that end meanwhile
// start no other, so done hands their tickets on.
func takeTurn(h *home.Home) (done func(), err error) {
	unlock, err := file.Lock(h.Path(reviewerLock))
	before := ticketPaths(h)
	return func() {
		if unlock(); slices.Equal(before, ticketPaths(h)) {
			return
		}
		if err := startReviewer(h); err != nil {
			h.Warnf("the queued reviews have to wait: %v", err)
		}
	}, err
}

// startReviewer does so unless one is at work, and does not wait for it.
func startReviewer(h *home.Home) error {
	unlock, err := file.TryLock(h.Path(reviewerLock))
	if errors.Is(err, file.ErrLocked) {
		return nil
	} else if err != nil {
		return err
	}
	unlock()
	return run.Detach(h, "hermes-learn", "review", "--queue", "--quiet")
}

// Drain does the queued reviews that are due, one at a time, and returns what
// came of them. If another process is at it, Drain leaves them to that one; with
// wait it takes its turn instead, also tries those that are not yet due, and
// returns what came of the other's work too.
func Drain(ctx context.Context, h *home.Home, parent *run.Record, wait bool) (made []*journal.Change, err error) {
	if h.Settings.Learn.Mode == "off" {
		return nil, nil
	}
	lock := file.TryLock
	if wait {
		lock = file.Lock
	}
	seen := map[string]bool{}
	// Looking again after unlocking finds the ticket whose writer saw the lock held.
	for first := true; ; first = false {
		paths := slices.DeleteFunc(ticketPaths(h), func(path string) bool { return seen[path] })
		if len(paths) == 0 && !first {
			return made, err
		}
		meanwhile := watchNews(h)
		unlock, lockErr := lock(h.Path(reviewerLock))
		if errors.Is(lockErr, file.ErrLocked) {
			return made, err
		} else if lockErr != nil {
			return made, lockErr
		}
		theirs, unread := meanwhile()
		made, err = append(made, theirs...), errors.Join(err, unread)
		for _, path := range paths {
			seen[path] = true
			changes, failed := readTicket(path).serve(ctx, h, parent, wait)
			made, err = append(made, changes...), errors.Join(err, failed, tell(h, changes))
			if code := exit.Of(failed); code == exit.Temporary || code == exit.Limit || ctx.Err() != nil { // the rest would fare the same
				unlock()
				return made, err
			}
		}
		unlock()
	}
}

func (t *ticket) serve(ctx context.Context, h *home.Home, parent *run.Record, early bool) ([]*journal.Change, error) {
	if _, err := os.Stat(t.path); errors.Is(err, fs.ErrNotExist) || !early && h.Now().Before(t.Retry) {
		return nil, nil
	}
	made, err := t.review(ctx, h, parent)
	if err == nil {
		return made, os.Remove(t.path)
	} else if ctx.Err() != nil {
		return made, context.Cause(ctx)
	}
	// Try again at once, then after 1, 3, 7 … minutes, and at least daily.
	t.Retry = h.Now().UTC().Add(min(day, time.Minute<<min(t.Tries, 20)-time.Minute))
	t.Tries, t.Error = t.Tries+1, h.Redact(err.Error())
	return made, errors.Join(fmt.Errorf("the review of %s stays queued: %w", t.Session, err), t.save())
}

func (t *ticket) review(ctx context.Context, h *home.Home, parent *run.Record) ([]*journal.Change, error) {
	path, err := session.Find(h, t.Session)
	if errors.Is(err, session.ErrNotFound) {
		h.Warnf("dropped the review of %s, whose log is gone", t.Session)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	s, err := readStory(h, path)
	if err != nil {
		return nil, err
	}
	owed := func(e *session.Event) bool { return teaches(e) && (t.Through == 0 || e.Line <= t.Through) }
	if !s.firsthand() || count(s.events[s.fresh:], owed) == 0 {
		return nil, nil
	}
	return s.review(ctx, h, parent)
}

// Check returns what is wrong with the queue of reviews. It changes nothing.
func Check(h *home.Home) (faults []error) {
	if h.Settings.Learn.Mode == "off" {
		return nil
	}
	var failing, late []*ticket
	for _, path := range ticketPaths(h) {
		if t := readTicket(path); t.Tries >= worryingTry {
			failing = append(failing, t)
		} else if !t.Time.IsZero() && h.Now().Sub(t.Time) > day {
			late = append(late, t)
		}
	}
	const remedy = "run hermes-learn review --queue --wait"
	if len(failing) > 0 {
		t := failing[0]
		faults = append(faults, fmt.Errorf("%s: this review has failed %d times (%d failing in all): %s; mend that, then %s", t.path, t.Tries, len(failing), t.Error, remedy))
	}
	if len(late) > 0 {
		faults = append(faults, fmt.Errorf("%s: this review has waited for over a day (%d waiting in all); %s", late[0].path, len(late), remedy))
	}
	return faults
}
