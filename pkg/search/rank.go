package search

import (
	"context"
	"slices"

	"hermes/pkg/internal/words"
	"hermes/pkg/search/internal/query"
	"hermes/pkg/search/internal/store"
)

// A Signal is something that ranking uses besides BM25.
type Signal uint

// The signals.
const (
	Speakers   Signal = 1 << iota // the question names who spoke
	Neighbours                    // the messages on each side match
	Topic                         // the session as a whole matches
	Proximity                     // words follow each other as in the query
	Dates                         // the question names the day
)

// A ranking is the state of one search.
type ranking struct {
	*Searcher
	ix     *store.Index
	req    Request
	query  *query.Query
	filter *filter

	scores         []float32 // by id: the passage's own match
	groupsMet      []uint16  // by id: how many of the query's required groups it may meet; nil if it has none
	topics         []float32 // by file: the match of its text as a whole
	namedSpeakers  [256]bool // by Row.Speaker
	semanticScores map[uint32]float32
	dateOnly       bool // the query names a date but no subject
}

// With one match for so many ids, it is quicker to populate a table than to fault in the pages that they touch.
const idsPerMatch = 4096

// excluded, in groupsMet, rules a passage out: no query has this many required groups.
const excluded = 1<<16 - 1

func (r *ranking) uses(s Signal) bool { return r.req.Without&s == 0 }

// rank scores passages by their own text.
func (r *ranking) rank(ctx context.Context) error {
	r.scores = make([]float32, r.ix.IDs())
	r.topics = make([]float32, len(r.ix.Files))
	m := &matcher{ix: r.ix, warnf: r.Home.Warnf, scratch: make([]store.Positions, r.ix.IDs()), perFile: make([]uint32, len(r.ix.Files))}
	if err := r.matchWords(m); err != nil {
		return err
	}
	r.addSemanticScores(ctx)
	return nil
}

// matchWords scores passages and files by BM25, and records which passages have
// the required and the excluded clauses.
func (r *ranking) matchWords(m *matcher) error {
	constraints := slices.Concat(slices.Concat(r.query.Required...), r.query.Excluded)
	m.readAhead(slices.Concat(constraints, r.query.Wanted))
	defer m.ahead.Wait()
	matches := map[*query.Clause]match{}
	for _, c := range constraints {
		var err error
		if matches[c], err = m.match(c); err != nil {
			return err
		}
	}
	r.countGroupsMet(matches)

	passages, total := r.ix.Totals()
	meanLength := float64(total) / float64(max(passages, 1))
	var previous []store.Posting
	matched, populated := 0, false
	for i, weight := range r.clauseWeights() {
		found, ok := matches[r.query.Wanted[i]]
		if !ok {
			var err error
			if found, err = m.match(r.query.Wanted[i]); err != nil {
				return err
			}
		}
		matched += len(found.where)
		if matched > r.ix.IDs()/idsPerMatch && !populated {
			populated = true
			populate(r.scores)
			populate(r.topics)
			populate(m.perFile)
			if len(r.query.Wanted) > 1 {
				populate(m.scratch)
			}
		}
		for _, term := range found.terms {
			idf := weight * words.IDF(term.total, passages)
			for _, p := range term.postings {
				r.scores[p.ID] += float32(idf * words.Weight(p.Positions.Count(), int(r.ix.Row(p.ID).Length), meanLength))
			}
		}
		r.addTopic(m.byFile(found.where), weight, float64(total)/float64(max(len(r.ix.Files), 1)))
		if r.uses(Proximity) && len(previous) > 0 {
			bonus := float32(proximityShare * weight * words.IDF(max(len(previous), len(found.where)), passages))
			for _, p := range m.intersect(previous, found.where, true) {
				r.scores[p.ID] += bonus
			}
		}
		previous = found.where
	}
	return nil
}

func (r *ranking) countGroupsMet(matches map[*query.Clause]match) {
	if len(matches) == 0 {
		return
	}
	r.groupsMet = make([]uint16, r.ix.IDs())
	for i, group := range r.query.Required {
		for _, c := range group {
			for _, p := range matches[c].where {
				if int(r.groupsMet[p.ID]) == i {
					r.groupsMet[p.ID]++
				}
			}
		}
	}
	for _, c := range r.query.Excluded {
		if c.Exact() { // the others are left to Query.Check
			for _, p := range matches[c].where {
				r.groupsMet[p.ID] = excluded
			}
		}
	}
}

// clauseWeights gives less weight to words that name a speaker or a date than to
// words about the subject.
func (r *ranking) clauseWeights() []float64 {
	var names [][]string
	if r.uses(Speakers) {
		for _, name := range r.ix.Speakers {
			names = append(names, words.Keywords(name))
		}
	}
	weights := make([]float64, len(r.query.Wanted))
	for i, c := range r.query.Wanted {
		weights[i] = 1
		if c.InDate && r.uses(Dates) {
			weights[i] = nameOrDateWeight
		}
		for n, name := range names {
			if len(c.Terms) == 1 && slices.Contains(name, c.Terms[0]) {
				r.namedSpeakers[n+1] = true
				weights[i] = nameOrDateWeight
			}
		}
	}
	r.dateOnly = r.query.Question && !r.query.Date.IsZero() && r.query.Vague()
	return weights
}

// addTopic scores each file as one text, so that a session gains from words
// that are spread over its messages.
func (r *ranking) addTopic(where []fileUses, weight, meanLength float64) {
	idf := weight * words.IDF(len(where), len(r.ix.Files))
	for _, uses := range where {
		r.topics[uses.file] += float32(idf * words.Weight(int(uses.passages), int(r.ix.Files[uses.file].Words), meanLength))
	}
}
