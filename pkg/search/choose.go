package search

import (
	"cmp"
	"math"
	"time"

	"hermes/pkg/internal/words"
	"hermes/pkg/search/internal/query"
	"hermes/pkg/search/internal/store"
	"hermes/pkg/session"
)

// Routine sessions (jobs, delegates, reviews) are numerous and similar. Their hits
// beyond these limits, per job and in total, are moved to the end of the list.
const (
	hitsPerJob  = 1
	routineHits = 3
)

// A chooser turns candidates into hits, checking each against its file.
type chooser struct {
	*ranking
	checkedAll bool
	splitter   words.Splitter
	hits       []Hit
	taken      map[location]bool
	untrusted  bool
}

type location struct {
	file int
	line uint32 // 0 for the whole file
}

func (r *ranking) choose(checkedAll bool) ([]Hit, error) {
	c := &chooser{ranking: r, checkedAll: checkedAll, taken: map[location]bool{}}
	limit := cmp.Or(r.req.Limit, math.MaxInt)
	var deferred []candidate
	byJob, routine := map[[2]string]int{}, 0
	for next := range r.candidates() {
		if len(c.hits) == limit {
			break
		}
		o := r.ix.Origins[r.ix.Files[r.ix.FileOf(next.id)].Origin]
		job := [2]string{o.Source, o.Job}
		if isRoutine(o) && len(r.filter.sources) != 1 && (byJob[job] == hitsPerJob || routine == routineHits) {
			deferred = append(deferred, next)
			continue
		}
		ok, err := c.take(next)
		if err != nil {
			return nil, err
		}
		if ok && isRoutine(o) {
			byJob[job]++
			routine++
		}
	}
	for _, next := range deferred {
		if len(c.hits) == limit {
			break
		}
		if len(c.hits) > 0 { // keep the scores in descending order
			next.score = min(next.score, float32(c.hits[len(c.hits)-1].Score))
		}
		if _, err := c.take(next); err != nil {
			return nil, err
		}
	}
	if c.untrusted {
		return c.hits, r.Caller.MarkUntrusted()
	}
	return c.hits, nil
}

// take adds a candidate to the hits if the text in its file still matches the query.
func (c *chooser) take(next candidate) (bool, error) {
	n, row := c.ix.FileOf(next.id), c.ix.Row(next.id)
	f, at := &c.ix.Files[n], location{n, row.Line}
	if c.req.PerFile {
		at.line = 0
	}
	if c.taken[at] {
		return false, nil
	}
	stamp, _ := store.Stat(c.Home.Path(f.Path))
	p, ok := c.fetch(f.Path, row)
	if !c.checkedAll && (!ok || !f.Stamp.Same(stamp)) {
		return false, errStale
	}
	marks, satisfied := c.query.Check(&c.splitter, p.text)
	if !ok || !satisfied || len(marks) == 0 && !c.query.Question && c.semanticScores[next.id] == 0 {
		return false, nil
	}
	hit := c.hit(f, row, p, marks)
	hit.Score = math.Round(float64(next.score)*1e4) / 1e4
	if hit.Source == session.SourceImport {
		header, _ := session.Header(c.Home, hit.Path) // the log has just been read
		hit.Origin, hit.OriginID = header.Origin, header.OriginID
	}
	if hit.Kind == Sessions {
		radius := uint32(min(c.req.Context, int(f.Count)))
		hit.Before = c.context(f, next.id-min(radius, next.id-f.First), next.id)
		hit.After = c.context(f, next.id+1, min(next.id+1+radius, f.First+f.Count))
	}
	c.hits = append(c.hits, hit)
	c.taken[at] = true
	c.untrusted = c.untrusted || c.ix.Origins[f.Origin].Untrusted
	return true, nil
}

func (c *chooser) context(f *store.File, from, to uint32) (hits []Hit) {
	for id := from; id < to; id++ {
		if p, ok := c.fetch(f.Path, c.ix.Row(id)); ok {
			hits = append(hits, c.hit(f, c.ix.Row(id), p, nil))
		}
	}
	return hits
}

func (c *chooser) hit(f *store.File, row store.Row, p passage, marks []query.Span) Hit {
	o := c.ix.Origins[f.Origin]
	hit := Hit{
		Kind: o.Kind, Path: c.Home.Path(f.Path), Line: p.line, Time: time.Unix(int64(row.Time), 0).UTC(),
		Role: cmp.Or(p.textType.role(), o.Kind), Name: p.name, Source: o.Source, Folder: o.Folder,
	}
	at := densest(p.text, marks)
	hit.Snippet, hit.Marks = excerpt(p.text, marks, at, snippetSize)
	hit.Text, _ = excerpt(p.text, nil, at, textSize)
	if o.Kind == Sessions {
		hit.Session = session.IDOf(hit.Path)
	} else {
		hit.Line += linesBefore(p.text, at)
	}
	return hit
}
