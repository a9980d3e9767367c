package skill

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"runtime"
	"syscall"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
)

// cacheMagic begins the cache of a root. A checksummed block with the strings of all
// entries follows, and then their terms. The terms are most of the file and few are ever
// read, so the file is mapped; decoding it with gob would slow every run. The number
// must change whenever parse or termsOf does.
const cacheMagic = "hermes skills 3\n"

func cachePath(h *home.Home, dir string) string {
	return h.Path("var", "cache", "skills", fmt.Sprintf("%016x", hash(dir)))
}

func (e *entry) strings(folder *string) [14]*string {
	s, n := &e.skill, &e.skill.needs
	return [...]*string{
		folder, &e.stamp, &e.warning, &s.Name, &s.Description, &s.title, &s.Project,
		&n.platforms, &n.tools, &n.fallbackFor, &n.variables, &n.optional, &n.commands, &n.unenforced,
	}
}

// saveCache ignores failure: a home that cannot be written is only slower.
func saveCache(path string, entries map[string]*entry) {
	var head, counts []byte
	for folder, e := range entries {
		for _, s := range e.strings(&folder) {
			head = append(binary.AppendUvarint(head, uint64(len(*s))), *s...)
		}
		t := e.skill.terms
		for _, n := range []int{bit(e.hasSubfolders), bit(e.skill.Manual), t.name, t.description, t.body, len(t.counts)} {
			head = binary.AppendUvarint(head, uint64(n))
		}
		counts = append(counts, t.counts...)
		runtime.KeepAlive(t.mapped)
	}
	b := binary.AppendUvarint([]byte(cacheMagic), uint64(crc32.ChecksumIEEE(head)))
	b = binary.AppendUvarint(b, uint64(len(head)))
	_ = file.Replace(path, append(append(b, head...), counts...), 0o600)
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// loadCache returns no entries if the cache is missing or damaged.
func loadCache(path string) map[string]*entry {
	mapped := mapFile(path)
	defer runtime.KeepAlive(mapped)
	c := &cursor{rest: mapped.bytes}
	magic, sum := string(c.take(len(cacheMagic))), c.number()
	head := &cursor{rest: c.take(c.number())}
	entries := make(map[string]*entry, len(head.rest)/400)
	if magic != cacheMagic || uint32(sum) != crc32.ChecksumIEEE(head.rest) {
		return entries
	}
	all := string(head.rest) // one allocation, which all the strings share
	var folder string
	for len(head.rest) > 0 {
		e := &entry{}
		for _, s := range e.strings(&folder) {
			n := len(head.take(head.number()))
			*s = all[len(all)-len(head.rest)-n:][:n]
		}
		e.hasSubfolders = head.number() == 1
		e.skill.Manual = head.number() == 1
		e.skill.terms = terms{head.number(), head.number(), head.number(), c.take(head.number()), mapped}
		if !c.truncated {
			entries[folder] = e
		}
	}
	return entries
}

// A mapping is a file in memory. It is unmapped once nothing points to it, so
// whoever reads its bytes must keep it alive until they are done.
type mapping struct{ bytes []byte }

// mapFile maps a file, or returns an empty mapping. The cache is only ever
// replaced by a rename, so the bytes stay as they are.
func mapFile(path string) *mapping {
	m := &mapping{}
	f, err := os.Open(path)
	if err != nil {
		return m
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return m
	}
	m.bytes, err = syscall.Mmap(int(f.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE)
	if err == nil {
		runtime.AddCleanup(m, func(b []byte) { _ = syscall.Munmap(b) }, m.bytes)
	}
	return m
}

// A cursor reads bytes that may end too soon.
type cursor struct {
	rest      []byte
	truncated bool
}

func (c *cursor) take(n int) (b []byte) {
	if n < 0 || n > len(c.rest) {
		c.rest = nil
		c.truncated = true
		return nil
	}
	b, c.rest = c.rest[:n], c.rest[n:]
	return b
}

func (c *cursor) number() int {
	n, size := binary.Uvarint(c.rest)
	if size == 0 {
		size = -1
	}
	c.take(size)
	return int(n)
}
