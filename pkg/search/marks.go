package search

import (
	"maps"
	"os"
	"path/filepath"

	"hermes/pkg/search/internal/store"
	"hermes/pkg/session"
)

// markedSessions returns the ids of the logs that writers have opened.
func (s *Searcher) markedSessions() map[string]bool {
	entries, _ := os.ReadDir(session.ChangedDir(s.Home))
	marked := make(map[string]bool, len(entries))
	for _, e := range entries {
		marked[e.Name()] = true
	}
	return marked
}

// unmark removes the marks of the logs that the index has caught up with.
func (s *Searcher) unmark(ix *store.Index, marked map[string]bool) {
	if len(marked) == 0 {
		return
	}
	orphans := maps.Clone(marked)
	for _, f := range ix.Files {
		id := session.IDOf(f.Path)
		if !marked[id] {
			continue
		}
		delete(orphans, id)
		log, mark := s.Home.Path(f.Path), filepath.Join(session.ChangedDir(s.Home), id)
		caughtUp := func() bool {
			busy := session.Busy(log) // first, or a writer could come and go unseen
			stamp, _ := store.Stat(log)
			return !busy && f.Stamp.Same(stamp)
		}
		// A writer may renew the mark just before it is removed, so look again.
		if caughtUp() && os.Remove(mark) == nil && !caughtUp() {
			_ = os.WriteFile(mark, nil, 0o600)
		}
	}
	// A writer creates its log before its mark, so these logs are gone.
	for id := range orphans {
		_ = os.Remove(filepath.Join(session.ChangedDir(s.Home), id))
	}
}
