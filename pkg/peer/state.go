package peer

import (
	"errors"
	"io/fs"
	"maps"
	"strings"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/text"
)

// A register lists the id of every session that was ever imported. If such a session's log
// is gone, the user has deleted it. The list must last as long as the sessions do, so it is not under var/.
type register struct {
	path string
	ids  map[string]bool
}

func loadRegister(h *home.Home) (*register, error) {
	r := &register{path: h.Path("sessions", ".imported"), ids: map[string]bool{}}
	list, err := h.ReadText(r.path, 64<<20)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for id := range strings.FieldsSeq(list) {
		r.ids[id] = true
	}
	return r, nil
}

func (r *register) has(id string) bool { return r.ids[id] }

func (r *register) add(id string) error {
	if r.has(id) {
		return nil
	}
	r.ids[id] = true
	return file.AppendLine(r.path, []byte(id))
}

// A stamp says how a source was when it was last imported.
type stamp struct {
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
	Session  string    `json:"session,omitempty"`
	Lines    int       `json:"lines"`
	Newest   time.Time `json:"newest,omitzero"` // of its messages
}

func (s stamp) matches(src source) bool { return s.Size == src.size && s.Modified.Equal(src.modified) }

// stamps are a cache, which spares an import the logs that have not changed.
type stamps struct {
	path    string
	byPath  map[string]stamp
	changed bool
}

func loadStamps(h *home.Home, agent string) *stamps {
	s := &stamps{path: h.Path("var", "cache", "imported", agent+".json")}
	if file.ReadJSON(s.path, &s.byPath) != nil || s.byPath == nil {
		s.byPath = map[string]stamp{}
	}
	return s
}

func (s *stamps) of(src source) stamp { return s.byPath[src.path] }

func (s *stamps) set(src source, now stamp) {
	s.byPath[src.path] = now
	s.changed = true
}

// save keeps only the stamps of logs that still exist, which bounds the file.
func (s *stamps) save() error {
	if !s.changed {
		return nil
	}
	maps.DeleteFunc(s.byPath, func(path string, _ stamp) bool { return !file.Exists(path) })
	b, err := text.JSONLine(s.byPath)
	if err != nil {
		return err
	}
	return file.ReplaceCache(s.path, b)
}
