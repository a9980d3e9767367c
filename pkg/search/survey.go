package search

import (
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"hermes/pkg/search/internal/store"
)

// alwaysChecked is how many of the newest logs each search looks at, for the
// sake of programs that write logs and leave no mark.
const alwaysChecked = 100

// A survey is what differs between the home and the index.
type survey struct {
	changed map[string]store.Stamp // by path; zero if the file is gone
	folders []store.Folder
}

// survey looks at all markdown, but not at all logs, which would take longer
// than the search. A folder's stamp tells of logs that came or went, and a
// writer's mark of one that grew.
func (s *Searcher) survey(ix *store.Index, everything bool, marked map[string]bool) survey {
	present := map[string]store.Stamp{}
	s.findMarkdown("memories", present, nil)
	s.findMarkdown("skills", present, nil)

	found := survey{changed: present}
	quiet := map[string]bool{}
	for _, name := range s.names("sessions") {
		dir := "sessions/" + name
		stamp, mode := store.Stat(s.Home.Path(dir))
		if _, err := time.Parse("2006-01", name); err != nil || !mode.IsDir() {
			continue
		}
		found.folders = append(found.folders, store.Folder{Path: dir, Stamp: stamp})
		quiet[dir+"/"] = !everything && slices.ContainsFunc(ix.Folders, func(f store.Folder) bool { return f.Path == dir && f.Stamp.Current(stamp) })
		if !quiet[dir+"/"] {
			s.findLogs(dir, present)
		}
	}

	checked := 0
	for _, f := range slices.Backward(ix.Files) {
		if dir, name := path.Split(f.Path); quiet[dir] {
			if checked++; checked > alwaysChecked && f.Stamp.Current(f.Stamp) && !marked[strings.TrimSuffix(name, ".jsonl")] {
				continue
			}
			present[f.Path], _ = store.Stat(s.Home.Path(f.Path))
		}
		// The caller's own log grows with every call, and is of no use to it.
		// Its mark will tell the next search.
		if stamp := present[f.Path]; f.Stamp.Current(stamp) || stamp != 0 && s.isCallers(f.Path) {
			delete(found.changed, f.Path)
		} else {
			found.changed[f.Path] = stamp
		}
	}
	return found
}

// names lists a folder of the home, without its hidden files.
func (s *Searcher) names(dir string) (names []string) {
	entries, err := os.ReadDir(s.Home.Path(dir))
	s.skip(err)
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), ".") {
			names = append(names, e.Name())
		}
	}
	return names
}

func (s *Searcher) findLogs(dir string, present map[string]store.Stamp) {
	for _, name := range s.names(dir) {
		if stamp, mode := store.Stat(s.Home.Path(dir, name)); mode.IsRegular() && path.Ext(name) == ".jsonl" {
			present[dir+"/"+name] = stamp
		}
	}
}

// findMarkdown follows links, since people link skills and notes into their home.
func (s *Searcher) findMarkdown(dir string, present map[string]store.Stamp, above []store.Stamp) {
	for _, name := range s.names(dir) {
		switch stamp, mode := store.Stat(s.Home.Path(dir, name)); {
		case mode.IsDir() && name != "node_modules" && !slices.ContainsFunc(above, stamp.Same):
			s.findMarkdown(dir+"/"+name, present, append(above, stamp))
		case mode.IsRegular() && slices.Contains([]string{".md", ".markdown", ".txt"}, strings.ToLower(path.Ext(name))):
			present[dir+"/"+name] = stamp
		}
	}
}
