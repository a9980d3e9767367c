package eval

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/words"
	"hermes/pkg/journal"
	"hermes/pkg/run"
	"hermes/pkg/skill"
)

const (
	maxCases     = 10 // for one change
	maxSkillSize = 1 << 20
)

// A subject is a change to be proven.
type subject struct {
	*journal.Change
	pending bool // it is a proposal

	// edited is set, to when that was, if the change was made in an editor. Its ID is then made up.
	edited time.Time
}

// isOwn reports whether the user made the change, or has accepted it.
func (s subject) isOwn() bool { return s.Author == run.User || s.Held != "" && !s.pending }

func isKnowledge(c *journal.Change) bool {
	isSoul := func(e journal.Edit) bool { return strings.EqualFold(e.Path, "SOUL.md") }
	return c.Touches("skills") || c.Touches("memories") || c.Touches("rules") || slices.ContainsFunc(c.Files, isSoul)
}

// findSubject takes the name of one of the home's skills, or the ID of a proposal or a change.
func findSubject(h *home.Home, ref string) (s subject, err error) {
	if found, err := skill.Shelf(h, h.Path("skills")).Find(ref); err == nil {
		return skillSubject(h, found)
	}
	j := journal.New(h, nil)
	proposals, err := j.Pending()
	if err != nil {
		return s, err
	}
	s.Change, err = journal.Find(proposals, ref)
	s.pending = err == nil
	if !s.pending {
		s.Change, err = j.Find(ref)
	}
	switch {
	case err != nil:
		return s, fmt.Errorf("%w, and no skill of yours has that name", err)
	case s.UndoneBy != "" || s.Rejected != nil:
		return s, exit.Usage.Errorf("%s has been undone or rejected", s.ID)
	case !isKnowledge(s.Change):
		return s, exit.Usage.Errorf("%s changes no skill, rule or memory", s.ID)
	}
	return s, nil
}

// skillSubject returns the latest change to a skill's SKILL.md, which may be one that the journal has not seen.
func skillSubject(h *home.Home, sk *skill.Skill) (subject, error) {
	name := path.Join(sk.HomeDir(), "SKILL.md")
	now, errRead := file.Read(h.Path(name), maxSkillSize)
	info, errStat := os.Stat(h.Path(name))
	changes, errJournal := journal.New(h, nil).Select(journal.Query{Paths: []string{name}})
	if err := errors.Join(errRead, errStat, errJournal); err != nil {
		return subject{}, err
	}
	byHand := journal.Edit{Path: name, After: new(journal.Content(now))}
	for _, c := range slices.Backward(changes) {
		i := slices.IndexFunc(c.Files, func(e journal.Edit) bool { return e.Path == name })
		if i < 0 || c.Undoes != "" || c.UndoneBy != "" {
			continue
		}
		e := c.Files[i]
		switch {
		case e.Line == 0 && string(e.After.Bytes()) == string(now), e.Line > 0 && !info.ModTime().After(c.Time.Add(time.Minute)):
			return subject{Change: c}, nil
		case e.Line == 0:
			byHand.Before = e.After
		}
		break
	}
	id := fmt.Sprintf("%.4x", sha256.Sum256(append([]byte(name), now...)))
	made := &journal.Change{ID: id, Author: run.User, Reason: "your edit of the skill " + sk.ID, Files: []journal.Edit{byHand}}
	return subject{Change: made, edited: info.ModTime()}, nil
}

// unproven returns the proposals, and the latest change to each learned skill.
func unproven(h *home.Home) (subjects []subject, err error) {
	proposals, err := journal.New(h, nil).Pending()
	if err != nil {
		return nil, err
	}
	for _, p := range proposals {
		if isKnowledge(p) {
			subjects = append(subjects, subject{Change: p, pending: true})
		}
	}
	library := skill.Open(h, nil, h.Dir)
	standings, err := library.Standings(library.All()...)
	for _, st := range standings {
		if st.Author != skill.ByAgent || st.Place != skill.InHome {
			continue
		}
		s, err := skillSubject(h, st.Skill)
		if err != nil {
			return nil, err
		}
		subjects = append(subjects, s)
	}
	return subjects, err
}

// skillsIn returns the IDs of those skills of a home that the change edits.
func (s subject) skillsIn(h *home.Home) (ids []string) {
	for _, sk := range skill.Shelf(h, h.Path("skills")).All() {
		if s.Touches(sk.HomeDir()) {
			ids = append(ids, sk.ID)
		}
	}
	return ids
}

// cases returns the runs that the change bears on: the one that taught it, those that
// used or would be offered its skill, and those whose requests have keywords of what it adds.
func (s subject) cases(runs []pastRun, homes ...*home.Home) (cases []pastRun) {
	var skills, added []string
	var finders []func(string) []string
	for _, h := range homes {
		skills = append(skills, s.skillsIn(h)...)
		finders = append(finders, BestSkill(h))
	}
	for _, e := range s.Files {
		if !strings.HasPrefix(e.Path, "skills/") {
			added = append(added, e.Added()...)
		}
	}
	keywords := words.Keywords(strings.Join(added, "\n"))
	for _, r := range runs {
		theirs := slices.Clone(r.skills)
		for _, best := range finders {
			theirs = append(theirs, best(r.words)...)
		}
		if r.session == s.Session || overlap(theirs, skills) || overlap(words.Keywords(r.words), keywords) {
			cases = append(cases, r)
		}
	}
	return cases[:min(len(cases), maxCases)]
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(s string) bool { return slices.Contains(b, s) })
}
