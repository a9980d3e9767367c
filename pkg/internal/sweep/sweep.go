// Package sweep keeps var/ from growing for ever. All that it removes can be
// made again or has served its purpose, so it reports no failure: the next sweep tries again.
package sweep

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
)

const (
	day = 24 * time.Hour

	// LedgerDays is how long the record of spending is kept.
	LedgerDays = 400

	sweptFile = "var/state/swept" // its time is that of the last sweep
)

// A limit bounds the files that match a pattern. The oldest go first.
type limit struct {
	pattern string // within the home
	age     time.Duration
	files   int
	bytes   int64 // 0 for no limit
}

var outputLimit = limit{"var/state/output/*/*", 30 * day, 2_000, 100 << 20}

var limits = []limit{
	// The search index checks every log if its last check is an hour old, so it needs no old mark.
	{"var/state/changed/*", 7 * day, 10_000, 0},
	{"var/state/heard/*", 365 * day, 20_000, 0},
	{"var/state/listen/*", 365 * day, 20_000, 0}, // these queues fill only while learning fails
	{"var/state/reviews/*", 365 * day, 20_000, 0},
	{"var/state/inbox/*", 365 * day, 2_000, 0},
	{"var/state/outcomes/*", 400 * day, 2_000, 0},
	{"var/state/rules/*", 400 * day, 2_000, 0},
	{"var/state/drafted/*", 400 * day, 20_000, 0},
	{"var/state/proofs/*", 400 * day, 2_000, 0},
	{"var/state/edit-*", 30 * day, 100, 0},
	{"var/cache/quarantine/*", day, 100, 0},
	{"var/cache/journal/*.json", 90 * day, 2_000, 100 << 20},
	{"var/cache/mcp/*", 90 * day, 2_000, 100 << 20},
	{"var/cache/refusals/*", 90 * day, 2_000, 100 << 20},
	{"var/cache/skills/*", 90 * day, 2_000, 100 << 20},
	{"var/cache/taps/*", 90 * day, 2_000, 100 << 20},
	{"var/cache/windows/*", 90 * day, 2_000, 100 << 20},
}

// IfDue calls All if a day has passed since the last sweep.
func IfDue(h *home.Home) {
	last, err := os.Stat(h.Path(sweptFile))
	if err != nil || time.Since(last.ModTime()).Abs() >= day {
		All(h)
	}
}

// All applies every limit.
func All(h *home.Home) {
	if os.WriteFile(h.Path(sweptFile), []byte("\n"), 0o600) != nil {
		return // there is no state yet, or it cannot be changed
	}
	Output(h)
	for _, l := range limits {
		l.apply(h)
	}
	ledger(h)
	journalIndex(h)
}

// Output applies the limit on saved tool output.
func Output(h *home.Home) {
	for _, path := range outputLimit.apply(h) {
		_ = os.Remove(filepath.Dir(path)) // which fails unless that was the session's last file
	}
}

// apply returns the paths that it removed. It spares the newest file whatever
// its size, since that may have been written for a run that is about to read it.
func (l limit) apply(h *home.Home) (removed []string) {
	type entry struct {
		path string
		fs.FileInfo
	}
	var entries []entry
	names, _ := fs.Glob(os.DirFS(h.Dir), l.pattern) // the home's own path may look like a pattern
	for _, name := range names {
		if info, err := os.Lstat(h.Path(name)); err == nil {
			entries = append(entries, entry{h.Path(name), info})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for i, e := range entries {
		total += e.Size()
		tooLarge := l.bytes > 0 && total > l.bytes && i > 0
		if tooLarge || i >= l.files || time.Since(e.ModTime()) > l.age {
			_ = os.RemoveAll(e.path)
			removed = append(removed, e.path)
		}
	}
	return removed
}

// ledger goes by the day in a file's name, which a copy of the home keeps.
func ledger(h *home.Home) {
	paths, _ := file.List(h.Path("var", "state", "spent"), ".jsonl")
	for _, path := range paths {
		date, err := time.ParseInLocation(time.DateOnly+".jsonl", filepath.Base(path), time.Local)
		if err == nil && h.Now().Sub(date) > (LedgerDays+1)*day {
			_ = os.Remove(path)
		}
	}
}

// journalIndex removes the index of each log that is gone.
func journalIndex(h *home.Home) {
	paths, _ := file.List(h.Path("var", "cache", "journal"), ".index")
	for _, path := range paths {
		if !file.Exists(h.Path("journal", strings.TrimSuffix(filepath.Base(path), ".index"))) {
			_ = os.Remove(path)
		}
	}
}
