package learn

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/backlog"
	"hermes/pkg/internal/project"
	"hermes/pkg/learn/internal/evidence"
	"hermes/pkg/learn/internal/listen"
	"hermes/pkg/session"
)

// ConsiderImported queues for listening what the user said during the last day in the
// imported sessions at paths, and starts the work. Older words are left to a Survey, which says its cost.
func ConsiderImported(h *home.Home, paths []string) (err error) {
	if h.Settings.Learn.Mode == "off" {
		return nil
	}
	since := h.Now().Add(-day)
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || info.ModTime().Before(since) {
			continue
		}
		ep, readErr := readImported(h, path)
		err = errors.Join(err, readErr)
		for _, u := range ep.Utterances() {
			if u.Time.After(since) {
				err = errors.Join(err, queueListening(h, ep, u))
			}
		}
	}
	return errors.Join(err, backlog.Start(h))
}

// readImported is evidence.Read without the agent's side, which is nearly all of
// such a log and is not listened to. After an error the episode is empty.
func readImported(h *home.Home, path string) (*evidence.Episode, error) {
	var events []session.Event
	for e, err := range session.Events(h, path) {
		if err != nil {
			return evidence.New(nil), err
		}
		if !e.IsMessage() || e.FromUser() {
			events = append(events, e)
		}
	}
	ep := evidence.New(events)
	ep.Path = path
	if len(events) > 0 {
		ep.Header = events[0]
	}
	ep.Header.ID = session.IDOf(path)
	return ep, nil
}

// A saying is a message, with all the times that the user sent it in one project.
type saying struct {
	*listen.Message // the latest
	session         session.Event
	path, project   string
	untrusted       bool
	times           map[time.Time]bool // a fork repeats its parent's messages, with their times

	undecided int // of its lessons
	decisions []session.Decision
}

// unheardSayings returns the latest sayings that have not been listened to, newest
// first and at most limit of them, and how many older ones are left.
func unheardSayings(h *home.Home, paths []string, limit int) (unheard []*saying, left int) {
	all := gatherSayings(h, paths)
	slices.SortFunc(all, func(a, b *saying) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(a.Words, b.Words)) })
	for _, s := range all {
		switch {
		case wasHeard(h, s.session.Cwd, s.Utterance):
		case len(unheard) == limit:
			left++
		default:
			s.Message = listen.NewMessage(s.Utterance)
			if !s.Empty() {
				unheard = append(unheard, s)
			}
		}
	}
	return unheard, left
}

func gatherSayings(h *home.Home, paths []string) []*saying {
	byDigest := map[[sha256.Size]byte]*saying{}
	projects := map[string]string{} // by folder
	for _, path := range paths {
		ep, err := readImported(h, path)
		if err != nil {
			h.Warnf("skipped a session: %v", err)
		}
		for _, u := range ep.Utterances() {
			header := ep.HeaderAt(u)
			if _, known := projects[header.Cwd]; !known {
				projects[header.Cwd] = project.Name(h, folderOf(h, header))
			}
			here := projects[header.Cwd]
			digest := sha256.Sum256([]byte(here + "\x00" + strings.Join(strings.Fields(u.Words), " ")))
			s := byDigest[digest]
			if s == nil {
				s = &saying{project: here, times: map[time.Time]bool{}}
				byDigest[digest] = s
			}
			s.times[u.Time] = true
			if s.Message == nil || u.Time.After(s.Time) {
				s.Message = &listen.Message{Utterance: u} // only those that are read get cut into sentences
				s.session, s.path, s.untrusted = header, path, ep.UntrustedInput
			}
		}
	}
	return slices.Collect(maps.Values(byDigest))
}
