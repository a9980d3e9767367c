package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
)

const fileLimit = 64 << 20

// A Tx gathers the edits of one change. Paths are relative to the home.
type Tx struct {
	home    *home.Home
	edits   []*Edit
	unlocks []func()
}

// Lock holds a lock file that another program honours until the change is done.
func (tx *Tx) Lock(path string) error {
	unlock, err := file.Lock(tx.home.Path(path))
	if err == nil {
		tx.unlocks = append(tx.unlocks, unlock)
	}
	return err
}

// Read returns a file as this change has left it so far, or nil if there is none.
func (tx *Tx) Read(path string) ([]byte, error) {
	e, err := tx.open(path)
	if err != nil || e.After == nil {
		return nil, err
	}
	return []byte(*e.After), nil
}

// Write replaces or creates a file.
func (tx *Tx) Write(path string, data []byte) error {
	e, err := tx.open(path)
	if err == nil {
		e.After = new(Content(data))
	}
	return err
}

// Remove deletes a file.
func (tx *Tx) Remove(path string) error {
	e, err := tx.open(path)
	if err == nil {
		e.After = nil
	}
	return err
}

func (tx *Tx) open(path string) (*Edit, error) {
	if !filepath.IsLocal(path) {
		return nil, fmt.Errorf("%s is outside the home", path)
	}
	e := &Edit{Path: filepath.Clean(path)}
	for _, known := range tx.edits {
		if known.Path == e.Path {
			return known, nil
		}
	}
	b, err := file.Read(tx.home.Path(path), fileLimit)
	if err == nil {
		e.Before = new(Content(b))
		e.After = e.Before
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	tx.edits = append(tx.edits, e)
	return e, nil
}

func (tx *Tx) changed() []Edit {
	var edits []Edit
	for _, e := range tx.edits {
		if e.Before != e.After && (e.Before == nil || e.After == nil || *e.Before != *e.After) {
			edits = append(edits, *e)
		}
	}
	return edits
}

func (tx *Tx) release() {
	for _, unlock := range tx.unlocks {
		unlock()
	}
}
