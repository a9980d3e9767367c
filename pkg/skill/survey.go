package skill

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
)

const deepest = 8 // levels of folders below a root

// A root is a folder of skills.
type root struct {
	dir     string
	place   Place
	entries map[string]*entry // by folder, from the cache or the last survey
}

// An entry is what came of reading one SKILL.md.
type entry struct {
	stamp   string // changes whenever the file or its folder does
	warning string
	nests   bool  // the folder has others in it that might be skills
	skill   Skill // without a Name if it is broken
}

type inode struct{ device, number uint64 }

// A survey is one walk through a root. It reads only the files that have changed.
type survey struct {
	*root
	home    *home.Home
	seen    map[inode]bool // so that links lead neither in circles nor to twins
	found   map[string]*entry
	skills  []*Skill
	changed bool
}

func (r *root) survey(h *home.Home, seen map[inode]bool) []*Skill {
	if r.place == InBundle {
		return bundled()
	}
	s := &survey{root: r, home: h, seen: seen, found: map[string]*entry{}}
	s.visit(".", 0)
	if s.changed || len(s.found) != len(r.entries) {
		saveCache(cachePath(h, r.dir), s.found)
	}
	r.entries = s.found
	return s.skills
}

func (s *survey) visit(folder string, depth int) {
	dir := path.Join(s.dir, folder)
	var info unix.Stat_t
	if err := unix.Stat(dir, &info); err != nil {
		if depth > 0 || !errors.Is(err, fs.ErrNotExist) {
			s.home.Warnf("%s: skipped: %v", dir, err)
		}
		return
	}
	id := inode{uint64(info.Dev), info.Ino} //nolint:unconvert // its type depends on the system
	if info.Mode&unix.S_IFMT != unix.S_IFDIR || s.seen[id] {
		return
	}
	if s.seen[id] = true; s.entries == nil {
		s.entries = loadCache(cachePath(s.home, s.dir))
	}
	var e *entry
	if depth > 0 || s.place != InHome {
		e = s.look(folder, dir, &info)
	}
	if e != nil && !e.nests {
		return
	}
	below, err := subfolders(dir, e != nil)
	switch {
	case err != nil:
		s.home.Warnf("skipped: %v", err)
	case depth == deepest && below != nil:
		s.home.Warnf("%s: skills are not looked for more than %d folders deep", dir, deepest)
	default:
		for _, name := range below {
			s.visit(path.Join(folder, name), depth+1)
		}
	}
}

// look adds the skill in a folder to the survey. It returns nil if there is none.
func (s *survey) look(folder, dir string, dirInfo *unix.Stat_t) *entry {
	var info unix.Stat_t
	main := dir + "/" + mainFile
	if unix.Stat(main, &info) != nil {
		if main = dir + "/skill.md"; unix.Stat(main, &info) != nil {
			return nil
		}
	}
	e, stamp := s.entries[folder], stampOf(&info, dirInfo)
	if e == nil || e.stamp != stamp || stamp == "" {
		e, s.changed = readEntry(dir, main), true
		e.stamp = stamp
	}
	if s.found[folder] = e; e.warning != "" {
		s.home.Warnf("%s", e.warning)
	}
	if skill := e.skill; skill.Name != "" {
		skill.Path, skill.Place, skill.folder = main, s.place, folder
		if category, _, ok := strings.Cut(folder, "/"); ok {
			skill.Category = category
		}
		s.skills = append(s.skills, &skill)
	}
	return e
}

func readEntry(dir, main string) *entry {
	below, _ := subfolders(dir, true) // if it cannot be listed, there is nothing to find
	e := &entry{nests: below != nil}
	var s *Skill
	b, err := file.Read(main, textLimit)
	if err == nil {
		s, err = parse(main, b)
	}
	if s == nil {
		e.warning = err.Error() + "; the skill is skipped"
	} else if e.skill = *s; err != nil {
		e.warning = err.Error() + "; only the name and description were read"
	}
	return e
}

// stampOf returns "" for a file so new that the next change might get the same times.
func stampOf(main, dir *unix.Stat_t) string {
	if age := time.Since(time.Unix(0, max(main.Ctim.Nano(), dir.Ctim.Nano()))); age.Abs() < 20*time.Millisecond {
		return ""
	}
	b := make([]byte, 0, 32)
	for _, n := range [...]int64{main.Size, main.Mtim.Nano(), main.Ctim.Nano(), dir.Ctim.Nano()} {
		b = binary.LittleEndian.AppendUint64(b, uint64(n))
	}
	return string(b)
}

// subfolders returns the names in dir that might be, or hold, skills.
func subfolders(dir string, isSkill bool) (names []string, err error) {
	list, err := os.ReadDir(dir)
	for _, f := range list {
		support := isSkill && slices.Contains([]string{"references", "templates", "scripts", "assets"}, f.Name())
		if (f.IsDir() || f.Type() == fs.ModeSymlink) && !support && !passedOver(f.Name()) {
			names = append(names, f.Name())
		}
	}
	return names, err
}

// passedOver is a fixed list, because published skills do live in other hidden folders.
func passedOver(name string) bool {
	switch name {
	case ".github", ".hub", ".archive", ".origins", ".curator_backups", ".locks", ".venv", "venv", "node_modules", "site-packages", ".tox", ".nox":
		return true
	}
	return isLitter(name)
}

// isLitter reports whether name is something that tools leave behind.
func isLitter(name string) bool {
	switch name {
	case ".git", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store", "__MACOSX":
		return true
	}
	return false
}
