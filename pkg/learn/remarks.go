package learn

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"hermes/pkg/internal/text"
	"hermes/pkg/memory"
	"hermes/pkg/session"
)

const longestQuote = 1000 // bytes of one message

// A remark is something that the user said.
type remark struct {
	time     time.Time
	words    string
	reviewed bool
}

func byTime(a, b remark) int { return a.time.Compare(b.time) }

// An audience is the remarks that are read together, since they share a project and a degree of trust.
type audience struct {
	key, dir  string
	untrusted bool
	remarks   []remark
}

// listen gathers what the user has said lately. There is always an audience for dir.
func (c *consolidation) listen(dir string) (audiences []*audience, err error) {
	find := func(dir string, untrusted bool) *audience {
		key := fmt.Sprint(memory.Open(c.home, c.parent, dir).Path(memory.Project), " ", untrusted)
		i := slices.IndexFunc(audiences, func(a *audience) bool { return a.key == key })
		if i < 0 {
			i, audiences = len(audiences), append(audiences, &audience{key: key, dir: dir, untrusted: untrusted})
		}
		return audiences[i]
	}
	since := c.home.Now().Add(-recent)
	paths, err := session.List(c.home)
	for _, path := range slices.Backward(paths) {
		if info, err := os.Stat(path); err != nil || info.ModTime().Before(since) {
			continue
		}
		s, err := readStory(c.home, path)
		if err != nil {
			c.home.Warnf("skipped a session: %v", err)
			continue
		}
		if remarks := s.remarks(since); len(remarks) > 0 {
			a := find(cmp.Or(s.header.Cwd, dir), s.untrusted)
			if a.remarks = append(a.remarks, remarks...); !s.untrusted {
				c.trusted = append(c.trusted, remarks...)
			}
		}
	}
	find(dir, false)
	slices.SortStableFunc(c.trusted, byTime)
	for _, a := range audiences {
		slices.SortStableFunc(a.remarks, byTime)
	}
	return audiences, err
}

// remarks returns a person's words in s. A job says the same every time, and that is no habit.
func (s *story) remarks(since time.Time) (remarks []remark) {
	if !s.firsthand() || s.header.Source == session.SourceCron || s.header.Job != "" {
		return nil
	}
	for i, e := range s.events {
		if !e.FromUser() || e.Time.Before(since) || strings.TrimSpace(e.Words()) == "" {
			continue
		}
		words := strings.Join(strings.Fields(text.Abridge(strings.TrimSpace(e.Words()), longestQuote)), " ")
		if e.Name != "" {
			words = text.Excerpt(e.Name, 60) + ": " + words
		}
		remarks = append(remarks, remark{e.Time, words, i < s.fresh})
	}
	return remarks
}

// fitting returns how many of the first remarks fit in room bytes: at least one,
// and never only some of those made at one instant. A repeat takes no room.
func fitting(remarks []remark, room int) int {
	seen := map[string]bool{}
	for i, r := range remarks {
		if !seen[r.words] {
			seen[r.words], room = true, room-len(r.words)-len("- (2006-01-02) \n")
		}
		if room < 0 && i > 0 && !r.time.Equal(remarks[i-1].time) {
			return i
		}
	}
	return len(remarks)
}

// quote lists remarks, a repeated one once, where it was last made.
func quote(remarks []remark) string {
	total, seen := map[string]int{}, map[string]int{}
	for _, r := range remarks {
		total[r.words]++
	}
	var b strings.Builder
	for _, r := range remarks {
		if seen[r.words]++; seen[r.words] < total[r.words] {
			continue
		}
		when := r.time.Local().Format(time.DateOnly)
		if n := total[r.words]; n > 1 {
			when += fmt.Sprintf(", %d times", n)
		}
		fmt.Fprintf(&b, "- (%s) %s\n", when, r.words)
	}
	return b.String()
}
