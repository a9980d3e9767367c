package memory

import (
	"path/filepath"
	"strings"

	"hermes/pkg/exit"
	"hermes/pkg/internal/entries"
	"hermes/pkg/internal/text"
)

// A draft is a target in the middle of a change.
type draft struct {
	*entries.File
	store *Store
	path  string
	left  []string // items for the archive
}

func (d *draft) apply(op Op) error {
	if op.Action == Add {
		return d.put("", op.Text)
	}
	old, err := d.find(op.Match)
	if err != nil {
		return err
	}
	fate := replaced
	switch op.Action {
	case Remove:
		fate = removed
		d.Remove(old)
	case Replace:
		err = d.put(old, op.Text)
	case Patch:
		err = d.patch(old, op)
	}
	if !d.Has(old) {
		d.left = append(d.left, archived(fate, d.path, old))
	}
	return err
}

// find returns the entry that match stands for. Lines added with >> run on
// from the last entry, but are not what a change to that entry means; where
// the journal knows the entry without them, they become one of their own.
func (d *draft) find(match string) (string, error) {
	name := filepath.Base(d.path)
	entry, err := pick(d.Texts(), match, name)
	if err != nil || !strings.Contains(entry, "\n") {
		return entry, err
	}
	past, err := d.store.history(d.path)
	if err != nil {
		return "", err
	}
	head := entry
	for past.origins[head].Change == "" {
		end := strings.LastIndex(head, "\n")
		if end < 0 {
			return entry, nil
		}
		head = head[:end]
	}
	part, err := pick([]string{head, strings.TrimSpace(entry[len(head):])}, match, name)
	if err != nil { // the words span both
		return entry, nil
	}
	if d.Detach(entry, head); !d.Has(part) {
		return pick(d.Texts(), match, name)
	}
	return part, nil
}

func (d *draft) patch(entry string, op Op) error {
	if n := strings.Count(entry, op.Match); n != 1 {
		return exit.Usage.Errorf("%q must occur exactly once in the entry, and occurs %d times:%s", text.Excerpt(op.Match, 80), n, list([]string{entry}))
	}
	patched := strings.Replace(entry, op.Match, op.Text, 1)
	// Harmless pieces can add up to something that is not.
	if err := d.store.Journal.Screen(patched); err != nil && d.store.Journal.Screen(entry) == nil {
		return err
	}
	return d.put(entry, patched)
}

// put stores s in place of the entry old, or at the end if old is empty.
func (d *draft) put(old, s string) error {
	texts := entries.Split(s)
	if len(texts) == 0 || len(texts) > batchLimit {
		return exit.Usage.Errorf("the text must make 1 to %s entries, and makes %d", text.Count(batchLimit), len(texts))
	}
	if old != "" {
		d.Replace(old, texts[0])
	}
	for _, t := range texts {
		d.Add(t)
	}
	return nil
}
