package journal

import (
	"fmt"

	"hermes/pkg/exit"
)

// Undo reverses one change and keeps all later ones, hand edits included. On a conflict
// it changes nothing and returns an error. With no id it takes the latest change that is
// neither undone nor itself an undo, so each call undoes an earlier change.
func (j *Journal) Undo(id string) (*Change, error) {
	return j.Commit("", func(tx *Tx) error {
		c, err := j.undoable(id)
		if err != nil {
			return err
		}
		tx.change.Undoes, tx.change.Reason = c.ID, "undo "+c.ID
		if err := tx.Revert(c); err != nil {
			return fmt.Errorf("cannot undo %s: %w\nnothing changed; undo the later change first, or edit the file", c.ID, err)
		}
		if len(tx.changed()) == 0 {
			return exit.Failed.Errorf("there is nothing left of %s to undo; to undo an earlier change, give its ID", c.ID)
		}
		return nil
	})
}

// Apply makes the edits of c, which may come from another home, and keeps whatever else has changed.
func (tx *Tx) Apply(c *Change) error { return tx.replay(c.Files) }

// Revert is Apply backwards.
func (tx *Tx) Revert(c *Change) error {
	var edits []Edit
	for _, f := range byFile(c.Files) {
		edits = append(edits, f.reversed()...)
	}
	return tx.replay(edits)
}

// lastUndoable returns the latest change that is neither undone nor itself an undo.
func (j *Journal) lastUndoable() (*Change, error) {
	for c, err := range j.Newest(Query{narrow: func(r *row) bool { return r.undoes == 0 }}) {
		switch {
		case err != nil:
			return nil, err
		case c.UndoneBy != "":
		case len(c.Files) > 0:
			return c, nil
		case c.Held == "":
			return nil, exit.Failed.Errorf("the last change was purged, which cannot be undone; to undo an earlier one, give its ID")
		}
	}
	return nil, exit.Failed.Errorf("there is no change to undo")
}

func (j *Journal) undoable(id string) (*Change, error) {
	if id == "" {
		return j.lastUndoable()
	}
	c, err := j.Find(id)
	if err != nil {
		return nil, fmt.Errorf("%w; see hermes-learn log", err)
	}
	if c.UndoneBy != "" {
		return nil, exit.Failed.Errorf("%s is already undone; to bring it back, undo %s", c.ID, c.UndoneBy)
	}
	return c, nil
}
