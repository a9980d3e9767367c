package snapshot

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/run"
)

// The growth file has a line with the time of the last pruning, and then one for each addition, with its bytes.
const growthFile = "growth"

func (s store) noteGrowth(size int64) error {
	if !file.Exists(s.path(growthFile)) {
		if err := s.resetGrowth(); err != nil {
			return err
		}
	}
	return file.AppendLine(s.path(growthFile), strconv.AppendInt(nil, size, 10))
}

func (s store) resetGrowth() error {
	return os.WriteFile(s.path(growthFile), []byte(time.Now().Format(time.RFC3339)+"\n"), 0o600)
}

// pruneIfDue starts Prune in the background once a day, and when the store has grown by a tenth of its limit.
func (s store) pruneIfDue() {
	b, err := file.Read(s.path(growthFile), 64*megabyte)
	if err != nil {
		return // nothing is stored
	}
	first, rest, _ := strings.Cut(string(b), "\n")
	pruned, _ := time.Parse(time.RFC3339, first)
	var grown int64
	for line := range strings.FieldsSeq(rest) {
		size, _ := strconv.ParseInt(line, 10, 64)
		grown += size
	}
	if time.Since(pruned) < 24*time.Hour && grown < int64(s.home.Settings.Snapshots.MaxStoreMB)*megabyte/10 {
		return
	}
	if err := errors.Join(s.resetGrowth(), run.Detach(s.home, "hermes-session", "prune", "--quiet")); err != nil {
		s.home.Warnf("old snapshots were not deleted: %v", err)
	}
}

// Forget deletes the records of sessions, and the contents that only they had.
func Forget(h *home.Home, sessions ...string) error {
	s := openStore(h)
	isRecorded := func(id string) bool { return file.Exists(s.path("turns", id)) || file.Exists(s.path("starts", id)) }
	if !slices.ContainsFunc(sessions, isRecorded) {
		return nil
	}
	unlock, err := file.Lock(s.path("lock"))
	if err != nil {
		return err
	}
	defer unlock()
	err = os.RemoveAll(s.path("trees")) // a saved scan holds what the sessions left behind
	for _, id := range sessions {
		err = errors.Join(err, os.RemoveAll(s.path("turns", id)), os.RemoveAll(s.path("starts", id)))
	}
	if err != nil {
		return err
	}
	_, err = s.prune()
	return err
}

// Prune deletes the snapshots that are older than snapshots.max_days, and then the
// oldest until the rest fit snapshots.max_store_mb. It returns the bytes that are left.
func Prune(h *home.Home) (int64, error) {
	s := openStore(h)
	if !file.Exists(s.path()) {
		return 0, nil
	}
	unlock, err := file.Lock(s.path("lock"))
	if err != nil {
		return 0, err
	}
	defer unlock()
	return s.prune()
}

// A holder is a session's folder or a saved scan: something that needs contents.
type holder struct {
	path  string
	used  time.Time
	blobs []blobID
	size  int64 // of its own files
	busy  bool
}

func (s store) prune() (total int64, err error) {
	sizes, err := s.objects.sizes()
	if err != nil {
		return 0, err
	}
	holders, err := s.holders()
	if err != nil {
		return 0, err
	}
	set := s.home.Settings.Snapshots
	kept := map[blobID]bool{}
	for i, h := range holders {
		added := map[blobID]bool{}
		size := h.size
		for _, id := range h.blobs {
			if stored, ok := sizes[id]; ok && !kept[id] && !added[id] {
				added[id] = true
				size += stored
			}
		}
		tooOld := time.Since(h.used) > time.Duration(set.MaxDays)*24*time.Hour
		// The latest work can be undone, however large it is.
		tooLarge := i > 0 && total+size > int64(set.MaxStoreMB)*megabyte
		if !h.busy && (tooOld || tooLarge) {
			if err := os.RemoveAll(h.path); err != nil {
				return 0, err
			}
			continue
		}
		maps.Copy(kept, added)
		total += size
	}
	if len(sizes) == 0 {
		return total, nil
	}
	return total, errors.Join(s.objects.keepOnly(kept), s.resetGrowth())
}

// holders returns the sessions, the latest first. After them come the saved scans and
// the starts, so that neither takes the room that undo needs.
func (s store) holders() ([]holder, error) {
	var sessions []holder
	for _, id := range s.sessions() {
		h, err := s.sessionHolder(id)
		if err != nil {
			return nil, err
		}
		sessions = append(sessions, h)
	}
	slices.SortFunc(sessions, latestFirst)
	return slices.Concat(sessions, s.treeHolders("trees"), s.treeHolders("starts")), nil
}

func latestFirst(a, b holder) int { return b.used.Compare(a.used) }

// maxTrees bounds the saved scans and the starts, each of which pruning has to read.
const maxTrees = 200

func (s store) treeHolders(dir string) (holders []holder) {
	entries, _ := os.ReadDir(s.path(dir))
	for _, e := range entries {
		h := holder{path: s.path(dir, e.Name())}
		h.addFile(h.path)
		holders = append(holders, h)
	}
	slices.SortFunc(holders, latestFirst)
	for i := range holders {
		if i < maxTrees {
			holders[i].addTree(holders[i].path)
		} else {
			holders[i].used = time.Time{} // which is too old to keep
		}
	}
	return holders
}

func (s store) sessionHolder(id string) (holder, error) {
	h := holder{path: s.path("turns", id)}
	for _, t := range s.turns(id) {
		if err := t.read(); err != nil {
			return h, err
		}
		h.busy = h.busy || t.isRunning()
		h.addFile(t.file)
		for _, r := range t.records {
			if r.Kind == kindCommand && r.End.IsZero() {
				h.addFile(t.beforePath(r))
				h.addTree(t.beforePath(r))
			}
			for _, c := range r.Changes {
				h.blobs = append(h.blobs, c.Before.Blob, c.After.Blob)
			}
		}
	}
	return h, nil
}

func (h *holder) addFile(name string) {
	if info, err := os.Stat(name); err == nil {
		h.size += info.Size()
		if info.ModTime().After(h.used) {
			h.used = info.ModTime()
		}
	}
}

func (h *holder) addTree(name string) {
	if tree, err := loadTree(name); err == nil {
		for n := range tree.all() {
			h.blobs = append(h.blobs, n.Blob)
		}
	}
}

// sizes returns the bytes that each stored content takes on the disk.
func (o objects) sizes() (map[blobID]int64, error) {
	if !file.Exists(filepath.Join(o.dir, "HEAD")) {
		return nil, nil
	}
	out, err := o.output(nil, "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname) %(objectsize:disk)")
	sizes := map[blobID]int64{}
	for line := range strings.Lines(out) {
		var id blobID
		name, size, _ := strings.Cut(strings.TrimSpace(line), " ")
		if err := id.UnmarshalText([]byte(name)); err != nil {
			return nil, err
		}
		sizes[id], _ = strconv.ParseInt(size, 10, 64)
	}
	return sizes, err
}

// keepOnly puts the given contents into one new pack, and only then deletes all other files.
func (o objects) keepOnly(kept map[blobID]bool) error {
	var ids []string
	for id := range kept {
		ids = append(ids, id.String())
	}
	pack, err := o.output(ids, "pack-objects", "--quiet", "--window=0", "objects/pack/pack")
	if err != nil {
		return err
	}
	keep := fmt.Sprintf("pack-%s.", strings.TrimSpace(pack))
	return filepath.WalkDir(filepath.Join(o.dir, "objects"), func(name string, d os.DirEntry, err error) error {
		if err != nil || d.IsDir() || strings.HasPrefix(d.Name(), keep) {
			return err
		}
		return os.Remove(name)
	})
}
