package store

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/blugelabs/bluge/index"
	"github.com/blugelabs/bluge/index/mergeplan"

	"hermes/pkg/internal/words"
)

// A batch is written once it weighs maxWeight, which keeps the memory of a
// rebuild flat. A posting weighs 1.
const (
	maxWeight  = 1_500_000
	termWeight = 6
)

// mergeWait only keeps a stuck merge from hanging a search.
const mergeWait = 20 * time.Second

// A Writer adds files to the index.
type Writer struct {
	ix       *Index
	splitter words.Splitter
	origins  map[Origin]uint32
	next     uint32 // the next id
	file     File   // the one being added

	batch  *index.Batch
	terms  map[string]*term
	uses   []use
	rows   []byte
	weight int
}

// Update removes the files for which stale is true, lets add write others, and
// commits that with any other change to the catalog. After an error the index
// on disk is as it was, and ix can only be closed or reset.
func (ix *Index) Update(stale func(*File) bool, add func(*Writer) error) error {
	w := &Writer{ix: ix, next: uint32(ix.IDs()), origins: map[Origin]uint32{}, batch: index.NewBatch(), terms: map[string]*term{}}
	for i, o := range ix.Origins {
		w.origins[o] = uint32(i)
	}
	ix.Files = slices.DeleteFunc(ix.Files, func(f File) bool {
		if !stale(&f) {
			return false
		}
		w.batch.Delete(pathTerm(f.Path))
		w.weight++
		return true
	})
	if err := add(w); err != nil {
		return err
	}
	if err := w.flush(); err != nil {
		return err
	}
	if err := ix.attach(); err != nil {
		return err
	}
	live := []string{rowsName}
	if ix.reader != nil {
		for _, s := range ix.reader.Segments() {
			live = append(live, segmentName(s.ID()))
		}
	}
	return ix.disk.commit(&ix.Catalog, live)
}

// Begin starts a file.
func (w *Writer) Begin(path string, stamp Stamp) {
	w.file = File{Path: path, Stamp: stamp, First: w.next}
}

// Add indexes a passage of the file. It fills in the row's Length and Speaker.
func (w *Writer) Add(row Row, speaker, text string) error {
	doc, length := &document{id: w.next, uses: w.uses[:0]}, 0
	w.use(doc, pathTerm(w.file.Path).String(), 0)
	for t := range w.splitter.Tokens(text) {
		if t.Kind == words.Word {
			length++
		}
		if t.Term != "" {
			w.use(doc, t.Term, t.Place)
		}
	}
	w.uses, doc.uses = doc.uses, slices.Clone(doc.uses)
	w.batch.Insert(doc)

	row.Length, row.Speaker = uint16(min(length, math.MaxUint16)), w.ix.speaker(speaker)
	w.rows = row.append(w.rows)
	w.file.Count++
	w.file.Words += uint32(row.Length)
	w.next++
	if w.weight += len(doc.uses); w.weight > maxWeight {
		return w.flush()
	}
	return nil
}

func (w *Writer) use(doc *document, text string, place int) {
	t := w.terms[text]
	if t == nil {
		t = &term{text: []byte(text)}
		w.terms[string(t.text)] = t // a copy, which does not keep the passage alive
		w.weight += termWeight
	}
	if t.last != doc {
		t.last, t.at = doc, len(doc.uses)
		doc.uses = append(doc.uses, use{term: t})
	}
	doc.uses[t.at].places |= Places(1).After(place)
}

// End finishes the file.
func (w *Writer) End(o Origin) {
	if _, ok := w.origins[o]; !ok {
		w.origins[o] = uint32(len(w.ix.Origins))
		w.ix.Origins = append(w.ix.Origins, o)
	}
	w.file.Origin = w.origins[o]
	w.ix.Files = append(w.ix.Files, w.file)
}

// flush hands the batch to a Bluge writer that lives no longer than it must,
// so that no more than one batch's pages are mapped at a time.
func (w *Writer) flush() error {
	if w.weight == 0 {
		return nil
	}
	d := w.ix.disk
	w.ix.detach()
	if err := d.extend(rowsName, w.rows); err != nil {
		return err
	}
	batch := w.batch
	w.batch, w.terms, w.rows, w.weight = index.NewBatch(), map[string]*term{}, w.rows[:0], 0
	bluge, err := index.OpenWriter(d.config())
	if err != nil {
		return damaged(err)
	}
	err = Guard(func() error {
		if err := bluge.Batch(batch); err != nil {
			return damaged(err)
		}
		return settle(bluge, d)
	})
	err = errors.Join(err, bluge.Close())
	if failure := d.failed(); err != nil {
		return cmp.Or(failure, err)
	}
	return nil
}

// settle waits for merges, which closing a writer would abort: that is how
// segments pile up. An empty batch wakes a merger that missed its call, and
// returns once everything before it has been persisted.
func settle(bluge *index.Writer, d *disk) error {
	for deadline := time.Now().Add(mergeWait); ; time.Sleep(time.Millisecond) {
		done := !wantsMerge(bluge) || time.Now().After(deadline)
		if err := cmp.Or(d.failed(), bluge.Batch(index.NewBatch())); err != nil || done {
			return err
		}
	}
}

func wantsMerge(bluge *index.Writer) bool {
	snapshot, _ := bluge.Reader() // never fails
	defer snapshot.Close()
	var segments []mergeplan.Segment
	for _, s := range snapshot.Segments() {
		segments = append(segments, s.(mergeplan.Segment))
	}
	options := merging()
	plan, _ := mergeplan.Plan(segments, &options)
	return plan != nil && slices.ContainsFunc(plan.Tasks, func(t *mergeplan.MergeTask) bool { return len(t.Segments) > 1 })
}
