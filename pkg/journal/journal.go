// Package journal is the one road by which knowledge changes. Each change is
// recorded with its author, its reason, and the files before and after.
package journal

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/run"
)

// A Change is one line of the journal.
type Change struct {
	ID      string     `json:"id"`
	Time    time.Time  `json:"time"`
	Author  run.Author `json:"author"`
	Session string     `json:"session,omitempty"`
	Reason  string     `json:"reason"`
	Files   []Edit     `json:"files"`
}

// An Edit is what a change did to one file. A nil side means no file.
type Edit struct {
	Path   string   `json:"path"` // within the home
	Before *Content `json:"before"`
	After  *Content `json:"after"`
}

// Content is a file's bytes: a JSON string if they are UTF-8, else {"base64":…}.
type Content string

type encoded struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON implements json.Marshaler.
func (c Content) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(c)) {
		return json.Marshal(string(c))
	}
	return json.Marshal(encoded{[]byte(c)})
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Content) UnmarshalJSON(b []byte) error {
	if b[0] == '"' {
		return json.Unmarshal(b, (*string)(c))
	}
	var e encoded
	err := json.Unmarshal(b, &e)
	*c = Content(e.Base64)
	return err
}

// A Journal makes changes to one home on behalf of one author.
type Journal struct {
	home *home.Home
	run  *run.Record
}

// New returns the journal of h for the run r, or for the user if r is nil.
func New(h *home.Home, r *run.Record) *Journal { return &Journal{h, r} }

// Commit lets edit read and write files under lock, then applies and records
// what it wrote. It returns nil if that changed nothing.
func (j *Journal) Commit(reason string, edit func(*Tx) error) (*Change, error) {
	if !j.run.MayWrite() {
		return nil, exit.Refused.Errorf("this run may not change what Hermes knows")
	}
	unlock, err := file.Lock(j.home.Path("var", "state", "journal.lock"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	tx := &Tx{home: j.home}
	defer tx.release()
	if err := edit(tx); err != nil {
		return nil, err
	}
	c := &Change{
		ID: strings.ToLower(rand.Text()[:8]), Time: j.home.Now().UTC(),
		Author: run.User, Reason: j.home.Redact(reason), Files: tx.changed(),
	}
	if j.run != nil {
		c.Author, c.Session = j.run.Author, j.run.Session
	}
	if len(c.Files) == 0 {
		return nil, nil
	}
	for _, e := range c.Files {
		if err := j.apply(e); err != nil {
			return nil, err
		}
	}
	return c, j.record(c)
}

func (j *Journal) apply(e Edit) error {
	if e.After != nil {
		return file.Replace(j.home.Path(e.Path), []byte(*e.After), 0o600)
	}
	if err := os.Remove(j.home.Path(e.Path)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// record appends to a file of this host's own, so that homes kept in git never conflict here.
func (j *Journal) record(c *Change) error {
	line, err := json.Marshal(c)
	if err != nil {
		return err
	}
	host, _ := os.Hostname()
	host, _, _ = strings.Cut(host, ".")
	return file.AppendLine(j.home.Path("journal", fmt.Sprintf("%s.%s.jsonl", c.Time.Format("2006-01"), host)), line)
}
