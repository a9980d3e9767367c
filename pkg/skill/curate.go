package skill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/frontmatter"
	"hermes/pkg/internal/text"
	"hermes/pkg/journal"
	"hermes/pkg/run"
	"hermes/share"
)

const (
	overlapping = 0.45 // of two bodies' terms in common
	curateEvery = 7 * day
	curatedFile = "var/state/skills/curated" // its time is that of the last round
)

// A Chore is something that the curator found.
type Chore struct {
	Action string `json:"action"` // stale, failing, archive or merge
	Skill  string `json:"skill"`
	Into   string `json:"into,omitempty"` // what a merge keeps
	Why    string `json:"why"`
	Change string `json:"change,omitempty"` // in the journal, or the proposal
	Held   bool   `json:"held,omitempty"`

	edit func(*journal.Tx) error
}

func (c Chore) reason() string {
	if c.Into != "" {
		return "merge " + c.Skill + " into " + c.Into
	}
	return "archive " + c.Skill + ": " + c.Why
}

// Curate tidies the skills that the agent wrote, or with dryRun says how it
// would. It consults no model. One chore that fails does not stop the others.
func (l *Library) Curate(now time.Time, dryRun bool) ([]Chore, error) {
	chores, err := l.chores(now)
	if err != nil || dryRun {
		return chores, err
	}
	curator, err := run.Start(l.home, l.run, run.Record{Author: run.Curator})
	if err != nil {
		return nil, err
	}
	defer curator.End()
	defer l.Refresh()
	var errs []error
	for i, chore := range chores {
		if chore.edit == nil {
			continue
		}
		c, err := journal.New(l.home, curator).Commit(chore.reason(), chore.edit)
		if held, ok := errors.AsType[*journal.HeldError](err); ok {
			chores[i].Change, chores[i].Held = held.Proposal.ID, true
		} else if err != nil {
			errs = append(errs, fmt.Errorf("cannot %s: %w", chore.reason(), err))
		} else if c != nil {
			chores[i].Change = c.ID
		}
	}
	return chores, errors.Join(append(errs, l.trimUses(), markCurated(l.home))...)
}

func (l *Library) chores(now time.Time) (chores []Chore, err error) {
	p, err := l.readPast()
	if err != nil {
		return nil, err
	}
	standings, err := l.standings(p, l.Usable())
	if err != nil {
		return nil, err
	}
	named, err := l.namedByJobs()
	if err != nil {
		return nil, err
	}
	var kept []Standing
	for _, st := range standings {
		if st.Author != ByAgent || st.Pinned || named(st.Skill) {
			continue
		}
		idle := now.Sub(st.Active)
		why := fmt.Sprintf("idle for %d days", idle/day)
		if idle >= archiveAfter {
			chores = append(chores, Chore{Action: "archive", Skill: st.ID, Why: why, edit: func(tx *journal.Tx) error { return l.archive(tx, st.Skill) }})
			continue
		}
		if kept = append(kept, st); idle >= staleAfter {
			chores = append(chores, Chore{Action: "stale", Skill: st.ID, Why: why})
		}
		if st.Failing {
			chores = append(chores, Chore{Action: "failing", Skill: st.ID, Why: fmt.Sprintf("%d of %d runs failed, the last %d in a row", st.Failed, st.Failed+st.Passed, failingAfter)})
		}
	}
	return append(chores, l.merges(p, kept)...), nil
}

// merges pairs skills that overlap; the one with the better record stays. What
// the user has turned down or undone is not proposed again.
func (l *Library) merges(p *past, standings []Standing) (chores []Chore) {
	slices.SortStableFunc(standings, func(a, b Standing) int { return cmp.Or(b.Passed-a.Passed, b.Uses-a.Uses) })
	paired := map[*Skill]bool{}
	for i, keep := range standings {
		for _, drop := range standings[i+1:] {
			overlap := keep.terms.overlap(drop.terms)
			if overlap < overlapping || paired[keep.Skill] || paired[drop.Skill] {
				continue
			}
			chore := Chore{Action: "merge", Skill: drop.ID, Into: keep.ID, Why: fmt.Sprintf("%.0f%% of their words are the same", 100*overlap)}
			if slices.ContainsFunc(p.changes, func(c *journal.Change) bool {
				return c.Reason == chore.reason() || c.Reason == Chore{Skill: keep.ID, Into: drop.ID}.reason()
			}) {
				continue
			}
			chore.edit = func(tx *journal.Tx) error {
				tx.Hold(chore.Why)
				return l.merge(tx, keep.Skill, drop.Skill)
			}
			paired[keep.Skill], paired[drop.Skill], chores = true, true, append(chores, chore)
		}
	}
	return chores
}

// merge adds to keep the paragraphs and files that only drop has, and archives drop.
func (l *Library) merge(tx *journal.Tx, keep, drop *Skill) error {
	main := keep.homeDir() + "/" + filepath.Base(keep.Path)
	b, err := tx.Read(main)
	if err != nil {
		return err
	}
	files, err := ReadFolder(drop.dir())
	if err != nil {
		return err
	}
	source, form := text.Open(b)
	other, _ := text.Decode(files[filepath.Base(drop.Path)].Data)
	doc, _ := frontmatter.Split(other)
	var extra []string
	for _, paragraph := range paragraphs(doc.Body) {
		if len(added(source, paragraph)) > 0 {
			extra = append(extra, paragraph)
		}
	}
	if extra != nil {
		merged := source + form.Lines("\n"+share.Prompt("skill-merged", "name", drop.ID, "text", strings.Join(extra, "\n\n"))+"\n")
		err = tx.Write(main, form.Save(bump(source, merged)))
	}
	for _, name := range files.names() {
		if to := keep.homeDir() + "/" + name; !isMain(name) && !l.exists(to) {
			err = errors.Join(err, tx.WriteMode(to, files[name].Data, files[name].Mode))
		}
	}
	return errors.Join(err, l.archive(tx, drop))
}

// paragraphs cuts markdown at blank lines, but not inside a block of code.
func paragraphs(body string) (all []string) {
	for part := range strings.SplitSeq(strings.TrimSpace(body), "\n\n") {
		if last := len(all) - 1; last >= 0 && strings.Count(all[last], "```")%2 == 1 {
			all[last] += "\n\n" + part
		} else {
			all = append(all, part)
		}
	}
	return all
}

// namedByJobs covers our jobs and the Python original's. A job that cannot be
// parsed protects every skill that it mentions.
func (l *Library) namedByJobs() (func(*Skill) bool, error) {
	jobs, _ := os.ReadDir(l.home.Path("jobs")) // there may be none
	paths := []string{l.home.Path("cron", "jobs.json")}
	for _, job := range jobs {
		if path.Ext(job.Name()) == ".md" && job.Name()[0] != '.' {
			paths = append(paths, l.home.Path("jobs", job.Name()))
		}
	}
	var names []string
	for _, path := range paths {
		source, err := l.home.ReadText(path, sidecarLimit)
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return nil, fmt.Errorf("cannot tell which skills the jobs need: %w", err)
		}
		doc, _ := frontmatter.Split(source)
		if head, _ := decode(path, doc); head != nil {
			names = slices.Concat(names, list(child(head, "skills")), list(child(head, "skill")))
		} else {
			names = append(names, strings.FieldsFunc(source, func(r rune) bool { return strings.ContainsRune(" \t\n,[]\"'", r) })...)
		}
	}
	return func(s *Skill) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return name == s.Name || name == s.ID || strings.ReplaceAll(name, ":", "/") == s.folder
		})
	}, nil
}

// CurateIfDue starts hermes-skill curate if a week has passed since the last
// round, and does not wait for it. The first call only starts the clock.
func CurateIfDue(h *home.Home) error {
	if _, err := os.Stat(h.Path("skills")); err != nil || !h.Settings.Skills.Curate {
		return nil
	}
	last, err := os.Stat(h.Path(curatedFile))
	if err == nil && h.Now().Sub(last.ModTime()).Abs() < curateEvery {
		return nil
	}
	if err := markCurated(h); err != nil || last == nil {
		return err
	}
	var user *run.Record
	cmd := user.Command(context.Background(), h, "hermes-skill", "curate", "--quiet")
	cmd.Dir, cmd.SysProcAttr = h.Dir, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}

func markCurated(h *home.Home) error {
	f, err := file.Create(h.Path(curatedFile), os.O_WRONLY|os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(f, time.Now().UTC().Format(time.RFC3339))
	return errors.Join(err, f.Close())
}
