package learn

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/backlog"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/sweep"
	"hermes/pkg/internal/text"
	"hermes/pkg/journal"
	"hermes/pkg/learn/internal/lesson"
	"hermes/pkg/memory"
	"hermes/pkg/run"
	"hermes/pkg/session"
	"hermes/share"
)

const (
	progressFile = "var/state/consolidated.json"

	recentPeriod = 30 * day // how far back a habit is looked for, and how often unchanged memory is looked at
	noteTail     = 1500     // bytes
)

// progress records what has been consolidated, so that no model is asked if nothing has changed.
type progress struct {
	Heard  map[string]time.Time `json:"heard"`  // by group: the last remark that was read
	Tidied map[string]time.Time `json:"tidied"` // by digest: when such knowledge was last looked over
}

// Consolidate listens to the messages that wait, tidies memory, and looks for
// habits in what the user has said in sessions that no review has read. dir adds
// its project to those of the recent sessions. If nothing has changed since the
// last time, no model is asked.
func Consolidate(ctx context.Context, h *home.Home, parent *run.Record, dir string) ([]*journal.Change, error) {
	c := &consolidation{worker: &worker{home: h, parent: parent}, dates: map[entryKey]time.Time{}}
	if parent.MayWrite() {
		sweep.All(h)
	}
	err := c.withLock(func() error {
		return c.recordingNews(func() error {
			err := c.listen(ctx, readTickets(h, backlog.Messages))
			if stopsQueue(ctx, err) {
				return err
			}
			return errors.Join(err, c.tidy(ctx, dir), c.retireSuperseded())
		})
	})
	return c.made, err
}

type consolidation struct {
	*worker
	progress
	trusted []remark // of all groups, oldest first

	dates map[entryKey]time.Time
}

// An entryKey names an entry of a memory file.
type entryKey struct{ path, text string }

func (c *consolidation) tidy(ctx context.Context, dir string) error {
	c.loadProgress()
	groups, err := c.gather(dir)
	if err != nil {
		return err
	}
	if err := c.archiveFailingSkills(dir); err != nil {
		return err
	}
	for _, g := range groups {
		for more := true; more; {
			if more, err = c.nextRequest(ctx, g); err != nil {
				return err
			}
		}
		if err := c.promoteOverflow(g.dir); err != nil {
			return err
		}
	}
	return nil
}

// promoteOverflow moves lessons from the overflow notes into memory, where there is room for them now.
func (c *consolidation) promoteOverflow(dir string) error {
	facts, err := memory.Open(c.home, c.parent, dir).Overflow()
	if len(facts) == 0 {
		return err
	}
	p, err := lesson.Open(c.home, c.parent, c.recordFor(run.Curator, session.Event{}), dir, false)
	if err != nil {
		return err
	}
	defer p.Close()
	for _, fact := range facts {
		if f, readErr := p.Memory.Read(fact.Target); readErr != nil {
			err = errors.Join(err, readErr)
		} else if f.Used+utf8.RuneCountInString("\n§\n"+fact.Text) <= f.Limit {
			_, failed := p.Memory.Keep("memory has room for this now", fact.Target, fact.Text, fact)
			if exit.Of(failed) != exit.Refused { // refused means that the move awaits approval, or was undone
				err = errors.Join(err, failed)
			}
		}
	}
	c.made = append(c.made, p.Made...)
	return err
}

func (c *consolidation) loadProgress() {
	if err := file.ReadJSON(c.home.Path(progressFile), &c.progress); err != nil {
		c.home.Warnf("%s is damaged, so recent sessions are read again", c.home.Path(progressFile))
	}
	if c.Heard == nil || c.Tidied == nil {
		c.progress = progress{map[string]time.Time{}, map[string]time.Time{}}
	}
}

func (c *consolidation) save() error {
	for _, times := range []map[string]time.Time{c.Heard, c.Tidied} {
		maps.DeleteFunc(times, func(_ string, t time.Time) bool { return c.home.Now().Sub(t) > recentPeriod })
	}
	return file.WriteJSON(c.home.Path(progressFile), c.progress)
}

// knowledge lists the entries with their dates, and the ends of the recent notes.
// Its digests are those of the shared part and of the project's.
func (c *consolidation) knowledge(dir string) (listing string, digests []string, err error) {
	store := memory.Open(c.home, c.parent, dir)
	var shared, project strings.Builder
	for _, t := range memory.Targets() {
		f, err := store.Read(t)
		if err != nil {
			return "", nil, err
		}
		if err := c.addDates(store, f); err != nil {
			return "", nil, err
		}
		part := &shared
		if t == memory.Project {
			part = &project
		}
		if len(f.Entries) > 0 {
			fmt.Fprintln(part, share.Prompt("learn-entries", "target", string(t), "usage", f.String()))
		}
		slices.SortStableFunc(f.Entries, func(a, b memory.Entry) int { return a.Time.Compare(b.Time) })
		for _, e := range f.Entries {
			fmt.Fprintf(part, "- (%s) %s\n", e.Time.Local().Format(time.DateOnly), e.Text)
		}
	}
	soul, errSoul := soulLines(store)
	notes, errNotes := c.notes(store)
	shared.WriteString(soul + notes)
	for _, part := range []string{shared.String(), project.String()} {
		if part != "" {
			digests = append(digests, fmt.Sprintf("%.8x", sha256.Sum256([]byte(part))))
		}
	}
	return project.String() + shared.String(), digests, errors.Join(errSoul, errNotes)
}

// addDates sets the time of each entry of f. All projects share most entries,
// so it asks the journal about each only once.
func (c *consolidation) addDates(store *memory.Store, f *memory.File) error {
	undated := *f
	undated.Entries = slices.DeleteFunc(slices.Clone(f.Entries), func(e memory.Entry) bool {
		_, dated := c.dates[entryKey{f.Path, e.Text}]
		return dated
	})
	if err := store.Trace(&undated); err != nil {
		return err
	}
	for _, e := range undated.Entries {
		c.dates[entryKey{f.Path, e.Text}] = e.Time
	}
	for i, e := range f.Entries {
		f.Entries[i].Time = c.dates[entryKey{f.Path, e.Text}]
	}
	return nil
}

// soulLines lists the soul's lessons, so that the model does not add them to memory again.
func soulLines(store *memory.Store) (string, error) {
	facts, err := store.Facts()
	var lines []string
	for _, f := range facts {
		if f.Target == memory.Tone {
			lines = append(lines, "- "+f.Text)
		}
	}
	if lines == nil {
		return "", err
	}
	return share.Prompt("learn-soul", "lines", strings.Join(lines, "\n")) + "\n", err
}

func (c *consolidation) notes(store *memory.Store) (listing string, err error) {
	names, err := store.Notes()
	for _, name := range names {
		path, _ := store.NotePath(name) // it has just been listed
		info, err := os.Stat(c.home.Path(path))
		if err != nil || path == journal.Archive || c.home.Now().Sub(info.ModTime()) > recentPeriod {
			continue
		}
		note, err := store.Note(name)
		if err != nil {
			return "", err
		}
		listing += share.Prompt("learn-note", "name", name, "tail", text.Tail(note, noteTail)) + "\n"
	}
	return listing, err
}

// nextRequest sends the model as many of g's unread remarks as fit, and reports whether more are left.
func (c *consolidation) nextRequest(ctx context.Context, g *group) (more bool, err error) {
	wasRead := func(r remark) bool { return r.reviewed || !r.time.After(c.Heard[g.key]) }
	unread := slices.DeleteFunc(slices.Clone(g.remarks), wasRead)
	knowledge, digests, err := c.knowledge(g.dir)
	isStale := func(digest string) bool { return c.home.Now().Sub(c.Tidied[digest]) > recentPeriod }
	untidy := !g.untrusted && slices.ContainsFunc(digests, isStale)
	if err != nil || len(unread) == 0 && !untidy {
		return false, err
	}
	r, err := c.newReviewer(ctx, run.Curator, session.Event{Cwd: g.dir}, g.untrusted)
	if err != nil {
		return false, err
	}
	defer r.Close()
	declinedAndPending, err := r.declinedAndPending()
	if err != nil {
		return false, err
	}
	room := r.room(ctx)
	knowledge = text.Head(knowledge, max(room, 8<<10)) // the notes come last, so they are cut first
	n := countFitting(unread, room/2)
	earlier := slices.DeleteFunc(slices.Clone(c.trusted), func(r remark) bool { return slices.Contains(unread, r) })
	slices.Reverse(earlier)
	earlier = earlier[:countFitting(earlier, room/4)]
	said := slices.SortedStableFunc(slices.Values(slices.Concat(earlier, unread[:n])), byTime)
	r.evidence.Seen = []string{knowledge}
	for _, remark := range said {
		r.evidence.Said = append(r.evidence.Said, remark.words)
	}
	material := share.Prompt("learn-material", "knowledge", knowledge, "said", cmp.Or(formatRemarks(said), "(nothing)\n"),
		"date", c.home.Now().Format(time.DateOnly), "folder", g.dir)
	if err := r.work(ctx, share.Prompt("learn-consolidate")+declinedAndPending, material, r.memoryTool(lesson.Tidying)); err != nil {
		return false, err
	}
	if n > 0 {
		c.Heard[g.key] = unread[n-1].time
	}
	_, digests, err = c.knowledge(g.dir)
	if !g.untrusted {
		for _, d := range digests {
			c.Tidied[d] = c.home.Now().UTC()
		}
	}
	return n < len(unread), errors.Join(err, c.save())
}
