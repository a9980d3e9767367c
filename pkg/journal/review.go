package journal

import (
	"maps"
	"slices"
	"strings"

	"hermes/pkg/internal/words"
)

// Grounds are what is known, without asking a model, of the sessions from which
// a reviewer draws its changes.
type Grounds struct {
	Failure string            // how the work failed, if it did
	Guarded map[string]string // why the skill in a folder is not the reviewer's to change
	Passing map[string]string // why a program or a host was out of reach, by its name
	Doubt   string            // any other reason to leave it to the user
}

func doubted(j *Journal, _ *Change) string {
	if j.Grounds == nil {
		return ""
	}
	return j.Grounds.Doubt
}

// unverified keeps what never worked from being saved as the way to do it. What
// the user said of themselves is true however the work went.
func unverified(j *Journal, c *Change) string {
	if j.Grounds == nil || j.Grounds.Failure == "" || !slices.ContainsFunc(c.Files, func(e Edit) bool {
		return !strings.EqualFold(e.Path, "memories/USER.md") && !strings.EqualFold(e.Path, "SOUL.md") && (e.Path != Archive || len(c.Files) == 1)
	}) {
		return ""
	}
	return "unverified: " + j.Grounds.Failure
}

func guardedSkill(j *Journal, c *Change) string {
	if j.Grounds == nil {
		return ""
	}
	for _, dir := range slices.Sorted(maps.Keys(j.Grounds.Guarded)) {
		if c.Touches(dir) {
			return j.Grounds.Guarded[dir]
		}
	}
	return ""
}

func passingFault(j *Journal, c *Change) string {
	if j.Grounds == nil {
		return ""
	}
	var added []string
	for _, e := range c.Files {
		if e.Path != Archive {
			added = append(added, e.Added()...)
		}
	}
	said := spaced(strings.Join(added, " "))
	for _, name := range slices.Sorted(maps.Keys(j.Grounds.Passing)) {
		if strings.Contains(said, spaced(name)) {
			return j.Grounds.Passing[name] + ", which may pass"
		}
	}
	return ""
}

// spaced returns the words of s with a space on both sides of each.
func spaced(s string) string {
	between := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	return " " + strings.Join(strings.FieldsFunc(words.Fold(s), between), " ") + " "
}

// Touches reports whether c edits a file below dir, a folder in the home.
func (c *Change) Touches(dir string) bool {
	return slices.ContainsFunc(c.Files, func(e Edit) bool { return strings.HasPrefix(e.Path, dir+"/") })
}
