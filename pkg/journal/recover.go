package journal

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"hermes/pkg/internal/file"
)

// recover settles the plan of a writer that died. The caller holds the lock.
func (j *Journal) recover() error {
	b, err := file.Read(j.planPath(), logLimit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	p := &plan{journal: j}
	if json.Unmarshal(b, p) != nil || p.Change == nil || len(p.Sums) != len(p.Change.Files) {
		return os.Remove(j.planPath()) // it died before it did anything else
	}
	if !p.begun() {
		return p.abandon()
	}
	tx := &Tx{home: j.home}
	defer tx.release()
	for _, e := range p.Change.Files {
		if err := tx.lockShared(e.Path); err != nil {
			return err
		}
	}
	if err := p.finish(); err != nil {
		j.home.Warnf("%v", err) // it is no fault of the command that came next
	}
	return nil
}

// mergeLate makes an edit to a file that was saved after the point of no return.
func (p *plan) mergeLate(i int) error {
	now, err := readFile(p.target(i))
	if err != nil {
		return err
	}
	merged, err := merge(p.journal.home, p.Change.Files[i], now)
	if err != nil {
		return err
	}
	return file.Replace(p.target(i), merged.Bytes(), 0o600)
}
