package search

import (
	"slices"
	"sync"

	"hermes/pkg/search/internal/query"
	"hermes/pkg/search/internal/store"
)

// maxExpansion bounds the terms that one prefix expands to.
const maxExpansion = 2000

// A matcher looks up clauses in the index.
type matcher struct {
	ix      *store.Index
	warnf   func(string, ...any)
	scratch []store.Positions // by id; all zero between calls
	perFile []uint32          // by file; likewise

	reads map[string]func() ([]store.Posting, error) // by term
	ahead sync.WaitGroup
}

// readAhead decodes the postings of the clauses' terms on another core, while
// this one scores those that are ready. Wait for m.ahead before closing the index.
func (m *matcher) readAhead(clauses []*query.Clause) {
	m.reads = map[string]func() ([]store.Posting, error){}
	for _, c := range clauses {
		for _, term := range c.Terms {
			if m.reads[term] != nil {
				continue
			}
			read := sync.OnceValues(func() ([]store.Posting, error) { return m.ix.Postings(term) })
			m.reads[term] = read
			m.ahead.Go(func() { _, _ = read() })
		}
	}
}

// A match is where a clause may occur, and the uses of each of its terms there.
type match struct {
	where []store.Posting
	terms []termUses
}

type termUses struct {
	postings []store.Posting
	total    int // in the whole index
}

func (m *matcher) match(c *query.Clause) (match, error) {
	if c.Prefix != "" {
		return m.prefix(c)
	}
	postings := map[string][]store.Posting{}
	for _, term := range c.Terms {
		var err error
		if postings[term], err = m.reads[term](); err != nil {
			return match{}, err
		}
	}
	if len(c.Terms) == 1 {
		where := postings[c.Terms[0]]
		return match{where, []termUses{{where, len(where)}}}, nil
	}
	var found match
	for _, spelling := range c.Spellings {
		where := postings[spelling[0]]
		for _, term := range spelling[1:] {
			where = m.intersect(where, postings[term], c.Phrase)
		}
		found.where = append(found.where, where...)
	}
	found.where = m.merge(found.where)
	for _, term := range slices.Compact(slices.Sorted(slices.Values(c.Terms))) {
		found.terms = append(found.terms, termUses{m.intersect(found.where, postings[term], false), len(postings[term])})
	}
	return found, nil
}

// prefix counts all the words with the prefix as one term.
func (m *matcher) prefix(c *query.Clause) (match, error) {
	terms, err := m.ix.Prefixed(c.Prefix, maxExpansion)
	if err != nil {
		return match{}, err
	}
	if len(terms) == maxExpansion {
		m.warnf("only the first %d words that begin with %s were looked up", maxExpansion, c.Prefix)
	}
	var where []store.Posting
	for _, term := range append(terms, c.Stems()...) {
		postings, err := m.ix.Postings(term)
		if err != nil {
			return match{}, err
		}
		where = append(where, postings...)
	}
	where = m.merge(where)
	return match{where, []termUses{{where, len(where)}}}, nil
}

// intersect returns the postings of b whose passages are in a. If adjacent is
// set, it keeps only the positions that follow one of a's.
func (m *matcher) intersect(a, b []store.Posting, adjacent bool) (both []store.Posting) {
	for _, p := range a {
		if adjacent {
			m.scratch[p.ID] = p.Positions.After(1)
		} else {
			m.scratch[p.ID] = ^store.Positions(0)
		}
	}
	for _, p := range b {
		p.Positions &= m.scratch[p.ID]
		if p.Positions != 0 {
			both = append(both, p)
		}
	}
	for _, p := range a {
		m.scratch[p.ID] = 0
	}
	return both
}

// merge joins the postings of each passage into one, in place.
func (m *matcher) merge(postings []store.Posting) []store.Posting {
	for _, p := range postings {
		m.scratch[p.ID] |= p.Positions
	}
	merged := postings[:0]
	for _, p := range postings {
		p.Positions = m.scratch[p.ID]
		m.scratch[p.ID] = 0
		if p.Positions != 0 {
			merged = append(merged, p)
		}
	}
	return merged
}

type fileUses struct{ file, passages uint32 }

// byFile counts the postings in each file that has any.
func (m *matcher) byFile(postings []store.Posting) []fileUses {
	uses := make([]fileUses, 0, min(len(postings), len(m.perFile)))
	file := 0
	for _, p := range postings {
		file = m.ix.FileNear(file, p.ID) // postings come in long ascending runs
		if m.perFile[file] == 0 {
			uses = append(uses, fileUses{file: uint32(file)})
		}
		m.perFile[file]++
	}
	for i, u := range uses {
		uses[i].passages = m.perFile[u.file]
		m.perFile[u.file] = 0
	}
	return uses
}
