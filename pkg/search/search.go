// Package search finds what was said in sessions and written in memories and
// skills. The files are the source of truth. Each search updates the index, uses
// it to find candidates, and reads their text from the files.
package search

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/text"
	"hermes/pkg/run"
	"hermes/pkg/search/internal/query"
	"hermes/pkg/search/internal/store"
)

// QueryLimit is in bytes.
const QueryLimit = 64 << 10

// A Searcher searches one home. Only Home is required.
type Searcher struct {
	Home *home.Home

	// Caller is the run that asks. It does not find its own session, sees only
	// what its rights allow, and is marked if it is given untrusted text.
	Caller *run.Record

	Embedder Embedder                           // adds ranking by meaning
	Progress func(task string, done, total int) // called during slow work
}

// A Request is a search.
type Request struct {
	Query string
	Filter
	Limit   int    // 0 is no limit
	PerFile bool   // only the best hit of each session or file
	Context int    // how many messages on each side to return with a hit
	Without Signal // for measuring what a signal is worth
}

// A Hit is a message, or a paragraph of a markdown file.
type Hit struct {
	Kind     string    `json:"kind"`
	Session  string    `json:"session"` // empty unless Kind is Sessions
	Path     string    `json:"path"`
	Line     int       `json:"line"`
	Time     time.Time `json:"time"`
	Role     string    `json:"role"`           // user, assistant or tool; else the Kind
	Name     string    `json:"name,omitempty"` // of the speaker or the tool
	Source   string    `json:"source,omitempty"`
	Origin   string    `json:"origin,omitempty"`    // the agent that the session was imported from
	OriginID string    `json:"origin_id,omitempty"` // its id there
	Folder   string    `json:"cwd,omitempty"`
	Score    float64   `json:"score"`
	Snippet  string    `json:"snippet"`
	Marks    [][2]int  `json:"-"` // the matches, as ranges of bytes in Snippet
	Text     string    `json:"-"` // a longer excerpt, for a model
	Before   []Hit     `json:"before,omitempty"`
	After    []Hit     `json:"after,omitempty"`
}

// errStale means that a file was edited in a way that only a full check notices.
var errStale = errors.New("a file has changed")

// Search returns the hits for a request, the best first.
func (s *Searcher) Search(ctx context.Context, req Request) ([]Hit, error) {
	if len(req.Query) > QueryLimit {
		return nil, exit.Usage.Errorf("the query is longer than the limit of %s bytes", text.Count(QueryLimit))
	}
	filter, err := s.compile(req.Filter)
	if err != nil {
		return nil, err
	}
	req.Query = text.Verbatim([]byte(req.Query))
	q := query.Parse(req.Query, s.Home.Now().Local())
	if q.Truncated {
		s.Home.Warnf("only the first %d words of the query were looked up", query.MaxClauses)
	}
	var hits []Hit
	err = s.withIndex(ctx, quickCheck, func(ix *store.Index, checkedAll bool) error {
		r := &ranking{Searcher: s, ix: ix, req: req, query: q, filter: filter}
		err := r.rank(ctx)
		if err == nil {
			hits, err = r.choose(checkedAll)
		}
		return err
	})
	return hits, err
}

// Reindex builds the index anew, with all embeddings, and returns how many
// files and passages it holds.
func (s *Searcher) Reindex(ctx context.Context) (files, passages int, err error) {
	err = s.withIndex(ctx, rebuild, func(ix *store.Index, _ bool) error {
		if _, err := os.Stat(s.Home.Dir); err == nil && ix.Volatile() {
			return fmt.Errorf("cannot write to %s", s.indexDir())
		}
		files = len(ix.Files)
		passages, _ = ix.Totals()
		if s.Embedder == nil {
			return nil
		}
		return s.embedAll(ctx, ix)
	})
	return files, passages, err
}

func (s *Searcher) indexDir() string { return s.Home.Path("var", "index", "words") }

// withIndex calls use with an up-to-date index. If the index turns out to be
// stale, damaged or unwritable, it retries with a full check, a rebuild, or an
// index in memory.
func (s *Searcher) withIndex(ctx context.Context, mode refreshMode, use func(ix *store.Index, checkedAll bool) error) error {
	_, err := os.Stat(s.Home.Dir)
	volatile := err != nil // searching should not leave a home behind
	for {
		ix := store.Open(s.indexDir(), volatile)
		refreshed := false
		err := store.Guard(func() error {
			if err := s.refresh(ctx, ix, mode); err != nil {
				return err
			}
			ix.Unlock()
			refreshed = true
			return use(ix, mode > quickCheck)
		})
		ix.Close()
		_, unwritable := errors.AsType[*fs.PathError](err)
		switch {
		case errors.Is(err, errStale) && mode == quickCheck:
			mode = fullCheck
		case errors.Is(err, store.ErrDamaged) && mode != rebuild:
			mode = rebuild
		case unwritable && !refreshed && !volatile:
			s.Home.Warnf("%v; the index cannot be saved, so searches will be slow", err)
			volatile = true
		default:
			return err
		}
	}
}

func (s *Searcher) progress(task string, done, total int) {
	if s.Progress != nil {
		s.Progress(task, done, total)
	}
}

// Speaker returns who said h: a name if there is one, else the role.
func (h *Hit) Speaker() string {
	if h.Name != "" {
		return strings.Join(strings.Fields(h.Name), " ")
	}
	return h.Role
}
