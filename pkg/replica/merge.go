package replica

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"hermes/pkg/internal/frontmatter"
	"hermes/pkg/internal/text"
	"hermes/pkg/memory"
	"hermes/pkg/replica/internal/outline"
)

func same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

// mergeFile returns what a file becomes, nil meaning none, and false if both
// sides changed it in a way that only the user can settle.
func (s *syncer) mergeFile(name string, base, ours, theirs []byte) ([]byte, bool) {
	switch {
	case same(ours, base), same(ours, theirs):
		return theirs, true
	case same(theirs, base):
		return ours, true
	case strings.HasPrefix(name, "proposals/") && (ours == nil || theirs == nil): // it has been decided
		return nil, true
	case path.Ext(name) == ".jsonl" && ours != nil && theirs != nil, name == "skills/.pinned", name == memory.PurgeMarks:
		return mergeLines(base, ours, theirs), true
	case isMemory(name): // a file that is gone counts as empty, so its lines stay gone
		return s.mergeProse(name, base, ours, theirs)
	case ours == nil: // see settleRemovals
		return theirs, true
	case theirs == nil:
		return ours, true
	case path.Ext(name) == ".toml":
		if merged, ok := s.mergeText(base, ours, theirs, true); ok && mergesKeys(base, ours, theirs, merged) {
			return merged, true
		}
	case path.Ext(name) == ".md" && !strings.HasPrefix(name, "jobs/") && !strings.HasPrefix(name, "rules/"):
		return s.mergeProse(name, base, ours, theirs)
	}
	// Settings, jobs, rules and programs cannot keep both sides' lines.
	merged, ok := s.mergeText(base, ours, theirs, false)
	return merged, ok && (parses(name, merged) || !parses(name, ours))
}

func isMemory(name string) bool {
	return strings.HasPrefix(name, "memories/") && (path.Ext(name) == ".md" || isNote(name))
}

func isNote(name string) bool { return strings.HasPrefix(name, "memories/notes/") }

// mergeProse merges a memory, a note, a skill or the like, in the encoding that it has here.
func (s *syncer) mergeProse(name string, base, ours, theirs []byte) ([]byte, bool) {
	before, mine, other := text.Decode(base), text.Decode(ours), text.Decode(theirs)
	if text.IsBinary(mine) || text.IsBinary(other) {
		return nil, false
	}
	merge := outline.Merge
	if isMemory(name) && !isNote(name) {
		merge = outline.MergeEntries
	}
	plain, conflict := merge(before, mine, other)
	merged := append([]byte{}, text.Rewrite(ours, plain)...)
	if !isMemory(name) && !parses(name, merged) && parses(name, ours) {
		return nil, false
	}
	if conflict {
		s.conflict("two machines changed the same part of %s; what each wrote is kept, so read it over", name)
	}
	return merged, true
}

// mergeLines keeps what either side added, and drops what either removed. It is for
// files that grow at the end, where a line may rightly come twice.
func mergeLines(base, ours, theirs []byte) []byte {
	lines := func(b []byte) []string {
		return slices.Collect(strings.Lines(strings.TrimPrefix(strings.TrimSuffix(string(b), "\n")+"\n", "\n")))
	}
	count := func(b []byte) map[string]int {
		n := map[string]int{}
		for _, line := range lines(b) {
			n[line]++
		}
		return n
	}
	before, mine, after := count(base), count(ours), count(theirs)
	merged, written := []byte{}, map[string]int{}
	for _, line := range slices.Concat(lines(ours), lines(theirs)) {
		want := max(mine[line], after[line]) // so that a line that both added comes once
		if want <= before[line] {
			want = min(mine[line], after[line])
		}
		written[line]++
		if written[line] <= want {
			merged = append(merged, line...)
		}
	}
	return merged
}

func (s *syncer) mergeText(base, ours, theirs []byte, keepBoth bool) ([]byte, bool) {
	dir, err := os.MkdirTemp("", "hermes-merge-")
	if err != nil {
		return nil, false
	}
	defer os.RemoveAll(dir)
	args := []string{"merge-file", "--stdout"}
	if keepBoth {
		args = append(args, "--union")
	}
	for i, content := range [][]byte{ours, base, theirs} {
		args = append(args, filepath.Join(dir, "abc"[i:i+1]))
		if os.WriteFile(args[len(args)-1], content, 0o600) != nil {
			return nil, false
		}
	}
	merged, err := s.raw(args...)
	return append([]byte{}, merged...), err == nil
}

// parses reports whether content is valid TOML or front matter. It catches a merge
// that is clean line by line but sets one key twice.
func parses(name string, content []byte) bool {
	var v map[string]any
	if path.Ext(name) == ".toml" {
		return toml.Unmarshal(content, &v) == nil
	}
	doc, err := frontmatter.Split(string(content))
	return path.Ext(name) != ".md" || err == nil && doc.Decode(name, &v) == nil
}

// mergesKeys reports whether merged has each setting as the side that changed it left it.
// Two machines that each add a table add it at the same place, and yet do not clash.
func mergesKeys(base, ours, theirs, merged []byte) bool {
	var versions [4]map[string]any
	for i, content := range [][]byte{base, ours, theirs, merged} {
		if toml.Unmarshal(content, &versions[i]) != nil {
			return false
		}
	}
	return isMerge(versions[0], versions[1], versions[2], versions[3])
}

func isMerge(base, ours, theirs, merged any) bool {
	switch {
	case reflect.DeepEqual(ours, base):
		return reflect.DeepEqual(merged, theirs)
	case reflect.DeepEqual(theirs, base), reflect.DeepEqual(theirs, ours):
		return reflect.DeepEqual(merged, ours)
	}
	table := func(v any) map[string]any {
		t, _ := v.(map[string]any)
		return t
	}
	if table(ours) == nil || table(theirs) == nil {
		return false
	}
	for _, version := range []any{base, ours, theirs, merged} {
		for key := range table(version) {
			if !isMerge(table(base)[key], table(ours)[key], table(theirs)[key], table(merged)[key]) {
				return false
			}
		}
	}
	return true
}
