package run

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
)

// A Charge is what one request to a model spent.
type Charge struct {
	Time    time.Time `json:"time"`
	Runs    []string  `json:"runs"` // the run and its ancestors, who all pay
	Session string    `json:"session,omitempty"`
	Source  string    `json:"source,omitempty"`
	Job     string    `json:"job,omitempty"`
	Model   string    `json:"model"`
	Tokens  int       `json:"tokens"`
	Cost    *float64  `json:"cost,omitempty"` // dollars; nil if unknown
}

// The ledger is a file a day that all processes append to. That is how a daily
// cap, or a budget shared with delegates, holds without a daemon.
func ledgerPath(h *home.Home, day time.Time) string {
	return h.Path("var", "state", "spent", day.Local().Format(time.DateOnly)+".jsonl")
}

// Charge enters a request in the ledger.
func (r *Record) Charge(h *home.Home, model string, tokens int, cost *float64) error {
	c := Charge{Time: h.Now().UTC(), Model: model, Tokens: tokens, Cost: cost}
	if r != nil {
		c.Session, c.Source, c.Job = r.Session, r.Source, r.Job
	}
	for _, payer := range r.Lineage() {
		c.Runs = append(c.Runs, payer.ID)
	}
	line, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return file.AppendLine(ledgerPath(h, c.Time), line)
}

// Charges returns a local day's charges from the given offset in its ledger on,
// and the offset at which to look for newer ones.
func Charges(h *home.Home, day time.Time, offset int64) ([]Charge, int64, error) {
	f, err := os.Open(ledgerPath(h, day))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, offset, nil
	} else if err != nil {
		return nil, offset, err
	}
	defer f.Close()
	b, err := file.ReadAll(io.NewSectionReader(f, offset, 1<<40), f.Name(), 1<<30)
	b = b[:bytes.LastIndexByte(b, '\n')+1] // the rest is still being written
	var charges []Charge
	for line := range bytes.Lines(b) {
		var c Charge
		if json.Unmarshal(line, &c) == nil {
			charges = append(charges, c)
		}
	}
	return charges, offset + int64(len(b)), err
}
