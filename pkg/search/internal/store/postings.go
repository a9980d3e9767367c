package store

import (
	"fmt"
	"math"
	"math/bits"

	segment "github.com/blugelabs/bluge_segment_api"
)

// Bluge keeps two numbers with each posting, a frequency and a norm. Here the
// first holds Positions and the second the passage's id, which unlike Bluge's own
// numbers survives a merge. So ranking reads nothing else from a segment.

// A Posting is the use of a term in a passage.
type Posting struct {
	ID        uint32
	Positions Positions
}

// Positions has a bit for each position of a term in a passage, modulo the number of bits.
// That approximates the term frequency well enough for BM25, and rules out nearly all
// passages that lack a phrase, in far less space than exact positions.
type Positions uint32

const positionBits = 27 // the most that Bluge stores in four bytes

// Count returns about how many times the term is used.
func (p Positions) Count() int { return bits.OnesCount32(uint32(p)) }

// After returns the positions that come n words after those in p.
func (p Positions) After(n int) Positions {
	n %= positionBits
	return (p<<n | p>>(positionBits-n)) & (1<<positionBits - 1)
}

const field = "text"

// Postings returns the uses of a term, in no particular order. Any goroutine may call it.
func (ix *Index) Postings(term string) (postings []Posting, err error) {
	err = Guard(func() (err error) {
		postings, err = ix.postings(term)
		return err
	})
	return postings, err
}

func (ix *Index) postings(term string) ([]Posting, error) {
	if ix.reader == nil {
		return nil, nil
	}
	it, err := ix.reader.PostingsIterator([]byte(term), field, true, true, false)
	if err != nil {
		return nil, damaged(err)
	}
	postings := make([]Posting, 0, min(it.Count(), uint64(ix.IDs())))
	for {
		p, err := it.Next()
		if p == nil || err != nil {
			return postings, damaged(err)
		}
		postings = append(postings, Posting{math.Float32bits(float32(p.Norm())) - 1, Positions(p.Frequency())})
	}
}

// Count returns how many passages have a term, which is far quicker to learn than which.
func (ix *Index) Count(term string) (int, error) {
	if ix.reader == nil {
		return 0, nil
	}
	it, err := ix.reader.PostingsIterator([]byte(term), field, false, false, false)
	if err != nil {
		return 0, damaged(err)
	}
	return int(it.Count()), nil
}

// Prefixed returns up to limit terms that begin with prefix.
func (ix *Index) Prefixed(prefix string, limit int) (terms []string, _ error) {
	if ix.reader == nil {
		return nil, nil
	}
	it, err := ix.reader.DictionaryIterator(field, nil, []byte(prefix), []byte(prefix+"\xff"))
	for err == nil && len(terms) < limit {
		var entry segment.DictionaryEntry
		entry, err = it.Next()
		if entry == nil {
			break
		}
		terms = append(terms, entry.Term())
	}
	return terms, damaged(err)
}

func damaged(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}

// A document is a passage in the shape that Bluge indexes, and its only field.
type document struct {
	id   uint32
	uses []termUse
}

func (d *document) Analyze()                           {}
func (d *document) EachField(visit segment.VisitField) { visit(d) }
func (d *document) Name() string                       { return field }
func (d *document) Length() int                        { return int(d.id) + 1 } // Bluge takes a norm of 0 for none
func (d *document) Value() []byte                      { return nil }
func (d *document) Index() bool                        { return true }
func (d *document) Store() bool                        { return false }
func (d *document) IndexDocValues() bool               { return false }

func (d *document) EachTerm(visit segment.VisitTerm) {
	for i := range d.uses {
		visit(&d.uses[i])
	}
}

type termUse struct {
	term      *term
	positions Positions
}

func (u *termUse) Term() []byte                       { return u.term.text }
func (u *termUse) Frequency() int                     { return int(u.positions) }
func (u *termUse) EachLocation(segment.VisitLocation) {}

// A term is shared by the documents of a batch.
type term struct {
	text []byte
	last *document // the latest to use it
	at   int       // where in last.uses
}

// A pathTerm marks the passages of a file, so that they can be deleted together.
type pathTerm string

func (p pathTerm) String() string { return "\x00" + string(p) }
func (p pathTerm) Field() string  { return field }
func (p pathTerm) Term() []byte   { return []byte(p.String()) }
