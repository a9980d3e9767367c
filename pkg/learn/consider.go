package learn

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/text"
	"hermes/pkg/run"
	"hermes/pkg/session"
	"hermes/pkg/skill"
)

const feedbackLimit = 64 << 10

// Consider queues a review of the session at path if its log gives cause. It asks
// no model, and without cause starts no process. ended says that a run has just
// ended, and not merely a turn.
func Consider(h *home.Home, path string, ended bool) error {
	if h.Settings.Learn.Mode == "off" {
		return nil
	}
	s, err := readStory(h, path)
	if err != nil {
		return err
	}
	why := s.triggers(ended)
	if ended {
		if why, err = s.weighOutcome(h, why); err != nil {
			return err
		}
	}
	if len(why) == 0 || !s.firsthand() {
		return nil
	}
	return s.enqueue(h, why)
}

// lastRun returns the events of the run that ended last, and its exit code.
func (s *story) lastRun() (events []session.Event, code exit.Code) {
	from := 0
	for i, e := range s.events {
		if e.Type == session.TypeEnd && e.Exit != nil {
			events, code, from = s.events[from:i+1], exit.Code(*e.Exit), i+1
		}
	}
	return events, code
}

// lastEnd returns when the last run above a line of the log ended, if one did.
func (s *story) lastEnd(line int) (t time.Time) {
	for _, e := range s.events {
		if e.Type == session.TypeEnd && e.Line < line {
			t = e.Time
		}
	}
	return t
}

// weighOutcome holds a failure against the skills that the run used, and lets
// the outcome add to the reasons for a review or overrule them.
func (s *story) weighOutcome(h *home.Home, why []string) ([]string, error) {
	events, code := s.lastRun()
	failed, routine := failure(events) != "", s.header.Job != "" && s.firsthand()
	if code >= exit.Temporary { // an outage or a signal says nothing of the work
		if routine {
			return nil, nil
		}
		return why, nil
	}
	if routine {
		was, err := swapOutcome(h, s.header.Job, failed)
		switch {
		case err != nil:
			return nil, err
		case was == nil: // its first run is like any other
		case *was == failed:
			why = nil
		default:
			why = append(why, "the job's outcome changed")
		}
	}
	if !failed {
		return why, nil
	}
	library := skill.Open(h, nil, s.header.Cwd)
	var err error
	if code == exit.OK && count(events, func(e *session.Event) bool { return e.Type == session.TypeCheck }) == 0 { // it gave up politely
		err = library.Judge(s.header.ID, s.lastEnd(events[0].Line), false)
	}
	used, usedErr := library.UsedIn(s.header.ID)
	if !routine && slices.ContainsFunc(used, func(st skill.Standing) bool { return st.Failing && st.Author == skill.ByAgent && !st.Pinned }) {
		why = append(why, "a failing skill")
	}
	return why, errors.Join(err, usedErr)
}

// swapOutcome records whether a job failed, and returns whether it did the time before.
func swapOutcome(h *home.Home, job string, failed bool) (was *bool, err error) {
	path := h.Path("var", "state", "outcomes", text.Head(url.PathEscape(job), 240)+".txt")
	if b, err := file.Read(path, 1<<10); err == nil {
		if was = new(string(b) == "failed\n"); *was == failed {
			return was, nil
		}
	}
	outcome := "ok\n"
	if failed {
		outcome = "failed\n"
	}
	return was, file.Replace(path, []byte(outcome), 0o600)
}

// Feedback records the user's verdict on the session at path, counts it for or
// against the skills that were used, and queues a review.
func Feedback(h *home.Home, parent *run.Record, path, verdict, words string) error {
	if err := parent.UserOnly("feedback"); err != nil {
		return err
	}
	if len(words) > feedbackLimit {
		return exit.Usage.Errorf("the feedback is longer than the limit of %d KiB", feedbackLimit>>10)
	}
	words = h.Redact(strings.ToValidUTF8(strings.TrimSpace(words), "?"))
	if err := session.Annotate(h, path, session.Event{Type: session.TypeFeedback, Time: h.Now().UTC(), Reason: verdict, Text: words}); err != nil {
		return err
	}
	if err := skill.Open(h, nil, h.Dir).Judge(session.IDOf(path), time.Time{}, verdict == session.Good); err != nil {
		return err
	}
	return Consider(h, path, false)
}
