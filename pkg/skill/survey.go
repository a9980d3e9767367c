package skill

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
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

// A spot is a folder on the walk. It is looked up by its name in its open
// parent, which halves the time that a run spends here.
type spot struct {
	parent      int
	name        string
	dir, folder string // the whole path, and the part below the root
	depth       int
}

func (r *root) survey(h *home.Home, seen map[inode]bool) []*Skill {
	if r.place == InBundle {
		return bundled()
	}
	s := &survey{root: r, home: h, seen: seen}
	s.visit(spot{unix.AT_FDCWD, r.dir, r.dir, ".", 0})
	if s.changed || len(s.found) != len(r.entries) {
		saveCache(cachePath(h, r.dir), s.found)
	}
	r.entries = s.found
	return s.skills
}

func (s *survey) visit(at spot) {
	var info unix.Stat_t
	if err := unix.Fstatat(at.parent, at.name, &info, 0); err != nil {
		if at.depth > 0 || !errors.Is(err, fs.ErrNotExist) {
			s.home.Warnf("%s: skipped: %v", at.dir, err)
		}
		return
	}
	id := inode{uint64(info.Dev), info.Ino} //nolint:unconvert // its type depends on the system
	if info.Mode&unix.S_IFMT != unix.S_IFDIR || s.seen[id] {
		return
	}
	if s.seen[id] = true; at.depth == 0 {
		if s.entries == nil {
			s.entries = loadCache(cachePath(s.home, s.dir))
		}
		s.found = make(map[string]*entry, len(s.entries))
	}
	var e *entry
	if at.depth > 0 || s.place != InHome {
		e = s.look(at, &info)
	}
	if e != nil && !e.nests {
		return
	}
	if err := s.descend(at, e != nil); err != nil {
		s.home.Warnf("%s: skipped: %v", at.dir, err)
	}
}

func (s *survey) descend(at spot, isSkill bool) error {
	fd, err := unix.Openat(at.parent, at.name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	f := os.NewFile(uintptr(fd), at.dir)
	defer f.Close()
	list, err := f.ReadDir(-1)
	for _, name := range candidates(list, isSkill) {
		if at.depth == deepest {
			return fmt.Errorf("skills are not looked for more than %d folders deep", deepest)
		}
		dir := at.dir + "/" + name
		s.visit(spot{fd, name, dir, dir[len(s.dir)+1:], at.depth + 1})
	}
	return err
}

// look adds the skill in a folder to the survey. It returns nil if there is none.
func (s *survey) look(at spot, dirInfo *unix.Stat_t) *entry {
	var info unix.Stat_t
	main := at.dir + "/" + mainFile
	if unix.Fstatat(at.parent, main[len(at.dir)-len(at.name):], &info, 0) != nil {
		if main = at.dir + "/skill.md"; unix.Stat(main, &info) != nil {
			return nil
		}
	}
	e, stamp := s.entries[at.folder], stampOf(&info, dirInfo)
	if e == nil || e.stamp != stamp || stamp == "" {
		e, s.changed = readEntry(at.dir, main), true
		e.stamp = stamp
	}
	if s.found[at.folder] = e; e.warning != "" {
		s.home.Warnf("%s", e.warning)
	}
	if skill := &e.skill; skill.Name != "" {
		skill.Path, skill.Place, skill.folder = main, s.place, at.folder
		if category, _, ok := strings.Cut(at.folder, "/"); ok {
			skill.Category = category
		}
		s.skills = append(s.skills, skill)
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

func subfolders(dir string, isSkill bool) ([]string, error) {
	list, err := os.ReadDir(dir)
	return candidates(list, isSkill), err
}

// candidates returns the names in a folder that might be, or hold, skills.
func candidates(list []fs.DirEntry, isSkill bool) (names []string) {
	for _, f := range list {
		support := isSkill && slices.Contains([]string{"references", "templates", "scripts", "assets"}, f.Name())
		if (f.IsDir() || f.Type() == fs.ModeSymlink) && !support && !passedOver(f.Name()) {
			names = append(names, f.Name())
		}
	}
	slices.Sort(names)
	return names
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
