package memory

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"hermes/pkg/internal/entries"
	"hermes/pkg/internal/text"
	"hermes/pkg/journal"
)

// Purge erases an entry and its earlier versions from the target, the archive, the
// journal and the proposals. If no current entry holds match, it looks among those that
// were removed or only proposed, and then, for General, among the lines that notes have
// or had. A known secret in match is scrubbed wherever else it stands. It returns the entry.
func (s *Store) Purge(t Target, match string) (string, error) {
	if err := s.run.UserOnly("purging an entry"); err != nil {
		return "", err
	}
	p, err := s.findPurge(t, match)
	isSecret := s.home.Redact(match) != match
	switch {
	case err != nil && isSecret: // it is in several places, or in none that has entries
		return match, s.Scrub()
	case err != nil:
		return "", err
	}
	if err := s.markPurged(p); err != nil {
		return "", err
	}
	err = s.erase(p)
	if err == nil && isSecret {
		err = s.Scrub()
	}
	return p.texts[0], err
}

func (s *Store) findPurge(t Target, match string) (purge, error) {
	p := purge{path: s.Path(t)}
	b, err := s.load(p.path, noteLimit)
	if err != nil {
		return p, err
	}
	archive, err := s.load(journal.Archive, noteLimit)
	if err != nil {
		return p, err
	}
	p.texts, err = s.newDraft(p.path, b).versions(match, archive)
	if t != General || !errors.Is(err, ErrNoMatch) {
		return p, err
	}
	lines, err := s.everHeld(notesDir)
	if err != nil {
		return p, err
	}
	// The journal has a line with a secret in its redacted form, which is not another match.
	for _, line := range slices.Clone(lines) {
		if redacted := s.home.Redact(line); redacted != line {
			lines = slices.DeleteFunc(lines, func(other string) bool { return other == redacted })
		}
	}
	line, err := pick(lines, match, filepath.Base(p.path)+", the notes or their past")
	return purge{notesDir, []string{line}}, err
}

// erase takes the texts of p out of the files, and then out of the journal. If it is cut
// short the journal still knows them, so a second purge finds them.
func (s *Store) erase(p purge) error {
	for _, t := range slices.Clone(p.texts) {
		p.texts = append(p.texts, s.home.Redact(t))
	}
	_, err := s.Journal.Commit("purge an entry", func(tx *journal.Tx) error {
		return errors.Join(s.removeRules(tx, p), rewriteAll(tx, append(s.filesOf(p.path), journal.Archive), p.scrub))
	})
	if err != nil {
		return err
	}
	return s.Journal.Forget(func(path string, b []byte) []byte { return s.redact(path, p.scrub(path, b)) })
}

// removeRules deletes the rules that were learned from the texts of p.
func (s *Store) removeRules(tx *journal.Tx, p purge) (err error) {
	for _, name := range s.markdownFiles("rules") {
		if b, _ := s.load(name, noteLimit); p.isRuleOf(name, b) { // one that cannot be read was not learned
			err = errors.Join(err, tx.Remove(name))
		}
	}
	return err
}

// filesOf returns the files that a purge of path is about.
func (s *Store) filesOf(path string) []string {
	if path == notesDir {
		return s.markdownFiles(notesDir)
	}
	return []string{path}
}

// textsIn returns what a purge of path could take from the file name, whose content is b:
// the entries of a target or the archive, or the lines of a note.
func textsIn(path, name string, b []byte) (texts []string) {
	switch {
	case strings.EqualFold(name, path):
		return entries.Parse(b).Texts()
	case path != notesDir && name == journal.Archive:
		for _, item := range items(text.Decode(b)) {
			if entry, ok := archivedEntry(item); ok {
				texts = append(texts, entry)
			}
		}
	case path == notesDir && isNote(name):
		for line := range strings.Lines(text.Decode(b)) {
			texts = append(texts, strings.TrimSpace(line))
		}
	}
	return texts
}

func isNote(path string) bool {
	return strings.HasPrefix(path, notesDir+"/") && path != journal.Archive
}

// everHeld returns the texts of path that are there now, in the journal or in a proposal.
func (s *Store) everHeld(path string) ([]string, error) {
	held := map[string]bool{}
	add := func(name string, b []byte) {
		for _, t := range textsIn(path, name, b) {
			held[t] = true
		}
	}
	for _, name := range s.filesOf(path) {
		b, err := s.load(name, noteLimit)
		if err != nil {
			return nil, err
		}
		add(name, b)
	}
	changes, errChanges := s.Journal.Changes()
	proposals, errPending := s.Journal.Pending()
	for _, c := range slices.Concat(changes, proposals) {
		for _, e := range slices.Concat(c.Files, c.Rejected) {
			add(e.Path, e.Before.Bytes())
			add(e.Path, e.After.Bytes())
		}
	}
	delete(held, "")
	return slices.Sorted(maps.Keys(held)), errors.Join(errChanges, errPending)
}

// versions returns the entry that match refers to, followed by those that it replaced.
func (d *draft) versions(match string, archive []byte) ([]string, error) {
	hist, err := d.store.history(d.path)
	if err != nil {
		return nil, err
	}
	entry, err := d.find(match, true)
	if errors.Is(err, ErrNoMatch) {
		for _, item := range items(text.Decode(archive)) {
			if t, ok := archivedEntry(item); ok {
				hist.origins[t] = Origin{}
			}
		}
		unaccepted, listErr := d.unaccepted()
		if listErr != nil {
			return nil, listErr
		}
		for _, t := range unaccepted {
			hist.origins[t] = Origin{}
		}
		// If several versions of one entry match, keep only the latest, so that the match is not ambiguous.
		for _, later := range slices.Sorted(maps.Keys(hist.earlier)) {
			for _, t := range hist.earlier[later] {
				if strings.Contains(later, match) && !slices.Contains(hist.earlier[t], later) {
					delete(hist.origins, t)
				}
			}
		}
		entry, err = pick(slices.Sorted(maps.Keys(hist.origins)), match, filepath.Base(d.path)+" or its past")
	}
	texts := []string{entry}
	for i := 0; i < len(texts); i++ {
		for _, t := range hist.earlier[texts[i]] {
			if !slices.Contains(texts, t) && !d.Has(t) {
				texts = append(texts, t)
			}
		}
	}
	return texts, err
}

// unaccepted returns the entries in proposals that wait or were rejected.
func (d *draft) unaccepted() (texts []string, err error) {
	var edits []journal.Edit
	changes, errChanges := d.store.Journal.Changes()
	for _, c := range changes {
		edits = append(edits, c.Rejected...)
	}
	proposals, errPending := d.store.Journal.Pending()
	for _, p := range proposals {
		edits = append(edits, p.Files...)
	}
	for _, e := range edits {
		if strings.EqualFold(e.Path, d.path) {
			texts = append(texts, entries.Parse(e.After.Bytes()).Texts()...)
		}
	}
	return texts, errors.Join(errChanges, errPending)
}

// A purge is the texts to forget, and the file that held them, or notesDir for lines of any note.
type purge struct {
	path  string
	texts []string
}

func (p *purge) scrub(path string, b []byte) []byte {
	switch {
	case path == "":
		for _, t := range p.texts {
			b = []byte(strings.ReplaceAll(string(b), t, "[purged]"))
		}
	case p.path == notesDir && isNote(path):
		lines := slices.Collect(strings.Lines(text.Decode(b)))
		kept := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(p.texts, strings.TrimSpace(line)) })
		if len(kept) < len(lines) {
			return text.Rewrite(b, strings.Join(kept, ""))
		}
	case p.isRuleOf(path, b):
		return nil
	case path == journal.Archive:
		return p.scrubArchive(b)
	case strings.EqualFold(path, p.path):
		doc := entries.Parse(b)
		for _, t := range p.texts {
			for _, longer := range doc.Texts() {
				if !doc.Has(t) {
					doc.Detach(longer, t)
				}
			}
			doc.Remove(t)
		}
		return doc.Bytes()
	}
	return b
}

func (p *purge) isRuleOf(path string, b []byte) bool {
	return strings.HasPrefix(path, "rules/learned-") &&
		slices.ContainsFunc(p.texts, func(t string) bool { return strings.Contains(text.Decode(b), "---\n"+t+"\n") })
}

// scrubArchive drops the items that hold one of the texts. The journal keeps
// excerpts, which may begin or end in the middle of an item.
func (p *purge) scrubArchive(b []byte) []byte {
	kept := slices.DeleteFunc(items(text.Decode(b)), func(item string) bool {
		entry, labelled := archivedEntry(item)
		return slices.ContainsFunc(p.texts, func(t string) bool {
			if labelled {
				return strings.HasPrefix(t+"\n", entry+"\n")
			}
			return strings.HasPrefix(item, "  ") && strings.HasSuffix(t, unindent("\n"+item))
		})
	})
	return text.Rewrite(b, strings.Join(kept, ""))
}
