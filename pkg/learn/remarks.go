package learn

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"hermes/pkg/internal/text"
	"hermes/pkg/learn/internal/evidence"
	"hermes/pkg/learn/internal/speech"
	"hermes/pkg/memory"
	"hermes/pkg/session"
)

const maxQuoteBytes = 1000 // bytes of one message

// A remark is something that the user said.
type remark struct {
	time     time.Time
	words    string
	reviewed bool
}

func byTime(a, b remark) int { return a.time.Compare(b.time) }

// A group is the remarks that are read together, since they share a project and a degree of trust.
type group struct {
	key, dir  string
	untrusted bool
	remarks   []remark
}

// gather collects what the user has said lately. There is always a group for dir.
func (c *consolidation) gather(dir string) (groups []*group, err error) {
	groupFor := func(dir string, untrusted bool) *group {
		key := fmt.Sprint(memory.Open(c.home, c.parent, dir).Path(memory.Project), " ", untrusted)
		if i := slices.IndexFunc(groups, func(g *group) bool { return g.key == key }); i >= 0 {
			return groups[i]
		}
		groups = append(groups, &group{key: key, dir: dir, untrusted: untrusted})
		return groups[len(groups)-1]
	}
	since := c.home.Now().Add(-recentPeriod)
	paths, err := session.List(c.home)
	for _, path := range slices.Backward(paths) {
		if info, err := os.Stat(path); err != nil || info.ModTime().Before(since) {
			continue
		}
		// Another agent's conversations are read only when the user asks, having been told the cost.
		if header, err := session.Header(c.home, path); err == nil && header.Origin != "" {
			continue
		}
		ep, err := evidence.Read(c.home, path)
		if err != nil {
			c.home.Warnf("skipped a session: %v", err)
			continue
		}
		remarks := remarksIn(ep, since)
		if len(remarks) == 0 {
			continue
		}
		g := groupFor(cmp.Or(ep.Header.Cwd, dir), ep.Untrusted)
		g.remarks = append(g.remarks, remarks...)
		if !ep.Untrusted {
			c.trusted = append(c.trusted, remarks...)
		}
	}
	groupFor(dir, false)
	slices.SortStableFunc(c.trusted, byTime)
	for _, g := range groups {
		slices.SortStableFunc(g.remarks, byTime)
	}
	return groups, err
}

// remarksIn returns a person's own words in ep, without what they quoted.
func remarksIn(ep *evidence.Episode, since time.Time) (remarks []remark) {
	for _, u := range ep.Utterances() {
		own := speech.Own(u.Words)
		if u.Time.Before(since) || own == "" {
			continue
		}
		words := strings.Join(strings.Fields(text.Abridge(own, maxQuoteBytes)), " ")
		if u.Speaker != "" {
			words = text.Excerpt(u.Speaker, 60) + ": " + words
		}
		reviewed := ep.Reviewed > 0 && u.Line <= ep.Events[ep.Reviewed-1].Line
		remarks = append(remarks, remark{u.Time, words, reviewed})
	}
	return remarks
}

// countFitting returns how many of the first remarks fit in room bytes: at least one,
// and never only some of those made at one instant. A repeat takes no room.
func countFitting(remarks []remark, room int) int {
	seen := map[string]bool{}
	for i, r := range remarks {
		if !seen[r.words] {
			seen[r.words] = true
			room -= len(r.words) + len("- (2006-01-02) \n")
		}
		if room < 0 && i > 0 && !r.time.Equal(remarks[i-1].time) {
			return i
		}
	}
	return len(remarks)
}

// formatRemarks lists remarks. A repeated one appears once, at its last position, with a count.
func formatRemarks(remarks []remark) string {
	total, seen := map[string]int{}, map[string]int{}
	for _, r := range remarks {
		total[r.words]++
	}
	var b strings.Builder
	for _, r := range remarks {
		seen[r.words]++
		if seen[r.words] < total[r.words] {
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
