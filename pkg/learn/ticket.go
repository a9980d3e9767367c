package learn

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/backlog"
	"hermes/pkg/internal/file"
	"hermes/pkg/learn/internal/evidence"
	"hermes/pkg/session"
)

const (
	day = 24 * time.Hour

	reportedFailures = 3 // of one ticket, before doctor reports them
)

// A ticket is a file in a queue. It is removed only after its work is recorded
// as done, so a crash neither loses that work nor repeats it.
type ticket struct {
	Session string    `json:"session"`
	Why     []string  `json:"why"`
	Time    time.Time `json:"time"`
	Through int       `json:"through"` // the log's last line then, or the line of the message
	Tries   int       `json:"tries,omitempty"`
	Error   string    `json:"error,omitempty"`
	Retry   time.Time `json:"retry,omitzero"`

	// WorkOnly is unset in a review that was queued before listening had a
	// queue of its own. Such a review also queues the user's messages.
	WorkOnly bool `json:"work_only,omitempty"`

	path string
}

// queueReview asks for a review of ep.
func queueReview(h *home.Home, ep *evidence.Episode, why []string) error {
	name := fmt.Sprintf("%s.%s.json", ep.Header.ID, strings.ToLower(rand.Text()[:6]))
	t := &ticket{
		Session: ep.Header.ID, Why: why, Time: h.Now().UTC(), Through: ep.Lines, WorkOnly: true,
		path: h.Path(backlog.Reviews, name),
	}
	return t.save()
}

// queueListening asks for u to be listened to, unless its words have been. Nearly
// every run does this, so the ticket is an empty file, with the session and line in its name.
func queueListening(h *home.Home, ep *evidence.Episode, u evidence.Utterance) error {
	if wasHeard(h, ep.HeaderAt(u).Cwd, u) {
		return nil
	}
	f, err := file.Create(h.Path(backlog.Messages, fmt.Sprintf("%s.%d.json", ep.Header.ID, u.Line)), os.O_WRONLY)
	if err != nil {
		return err
	}
	return f.Close()
}

// queueAll is queueListening for all that was said in ep.
func queueAll(h *home.Home, ep *evidence.Episode) (err error) {
	for _, u := range ep.Utterances() {
		err = errors.Join(err, queueListening(h, ep, u))
	}
	return err
}

// readTickets returns a queue. If a file is empty or damaged, the ticket is read from its name.
func readTickets(h *home.Home, queue string) (tickets []*ticket) {
	for _, path := range backlog.List(h, queue) {
		info, err := os.Stat(path)
		if err != nil {
			continue // another process has just done it
		}
		t := &ticket{path: path}
		if file.ReadJSON(path, t) != nil || t.Session == "" {
			name := strings.TrimSuffix(filepath.Base(path), ".json")
			t.Session = strings.TrimSuffix(name, filepath.Ext(name))
			t.Time = info.ModTime().UTC()
			if queue == backlog.Messages {
				t.Through, _ = strconv.Atoi(strings.TrimPrefix(filepath.Ext(name), "."))
			}
		}
		tickets = append(tickets, t)
	}
	return tickets
}

func (t *ticket) save() error { return file.WriteJSON(t.path, t) }

func (t *ticket) done() error {
	if err := os.Remove(t.path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// postpone has the work tried again at once, then after 1, 3, 7 … minutes, and at least daily.
func (t *ticket) postpone(h *home.Home, why error) error {
	t.Retry = h.Now().UTC().Add(min(day, time.Minute<<min(t.Tries, 20)-time.Minute))
	t.Error = h.Redact(why.Error())
	t.Tries++
	return t.save()
}

// episode returns the ticket's session, or nil if its log is gone.
func (w *worker) episode(t *ticket) (*evidence.Episode, error) {
	path, err := w.findLog(t.Session)
	if path == "" {
		return nil, err
	}
	return evidence.Read(w.home, path)
}

// findLog returns the path of a session's log, or "". Unlike session.Find, it
// goes through all the logs only once, however many tickets have lost theirs.
func (w *worker) findLog(id string) (string, error) {
	if begun, err := time.Parse("20060102", id[:min(8, len(id))]); err == nil && filepath.Base(id) == id {
		if path := session.Path(w.home, id, begun); file.Exists(path) {
			return path, nil
		}
	}
	if w.logs == nil {
		paths, err := session.List(w.home)
		if err != nil {
			return "", err
		}
		w.logs = map[string]string{}
		for _, path := range paths {
			if header, err := session.Header(w.home, path); err == nil && w.logs[header.ID] == "" {
				w.logs[header.ID] = path
			}
			w.logs[session.IDOf(path)] = path
		}
	}
	if !file.Exists(w.logs[id]) {
		return "", nil
	}
	return w.logs[id], nil
}

// Check returns what is wrong with the queues. It changes nothing.
func Check(h *home.Home) []error {
	if h.Settings.Learn.Mode == "off" {
		return nil
	}
	const now = "run hermes-learn review --queue --wait"
	problems := checkQueue(h, backlog.Reviews, "this review", now, day)
	remedy, maxWait := now, day
	if h.Settings.Learn.Listen == "nightly" {
		remedy = "run hermes-learn consolidate, and schedule it"
		maxWait = 2 * day
	}
	return append(problems, checkQueue(h, backlog.Messages, "listening to this message", remedy, maxWait)...)
}

func checkQueue(h *home.Home, queue, work, remedy string, maxWait time.Duration) (problems []error) {
	var failing, late []*ticket
	for _, t := range readTickets(h, queue) {
		if t.Tries >= reportedFailures {
			failing = append(failing, t)
		} else if !t.Time.IsZero() && h.Now().Sub(t.Time) > maxWait {
			late = append(late, t)
		}
	}
	if len(failing) > 0 {
		t := failing[0]
		problems = append(problems, fmt.Errorf("%s: %s has failed %d times (%d failing in all): %s; mend that, then %s",
			t.path, work, t.Tries, len(failing), t.Error, remedy))
	}
	if len(late) > 0 {
		problems = append(problems, fmt.Errorf("%s: %s has waited for over a day (%d waiting in all); %s",
			late[0].path, work, len(late), remedy))
	}
	return problems
}
