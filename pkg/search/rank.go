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

	scores   []float32 // by id: the passage's own match
	demands  []uint16  // by id: how many of the query's required groups it may meet; nil if it has none
	topics   []float32 // by file: the match of its text as a whole
	named    [256]bool // by Row.Speaker
	meanings map[uint32]float32
	browsing bool // the query says when, but not what
}

// dense is how many matches will touch most pages of a table by id.
const dense = 1000

// excluded is more demands than a query can make.
const excluded = 1<<16 - 1

func (r *ranking) uses(s Signal) bool { return r.req.Without&s == 0 }

// rank scores passages by their own text.
func (r *ranking) rank(ctx context.Context) error {
	r.scores, r.topics = make([]float32, r.ix.IDs()), make([]float32, len(r.ix.Files))
	m := &matcher{ix: r.ix, warnf: r.Home.Warnf, scratch: make([]store.Places, r.ix.IDs())}
	if err := r.matchWords(m); err != nil {
		return err
	}
	r.matchMeaning(ctx)
	return nil
}

// matchWords scores passages and files by BM25, and notes which meet the query's demands.
func (r *ranking) matchWords(m *matcher) error {
	demanded := slices.Concat(slices.Concat(r.query.Required...), r.query.Excluded)
	m.readAhead(slices.Concat(demanded, r.query.Wanted))
	defer m.ahead.Wait()
	matches := map[*query.Clause]match{}
	for _, c := range demanded {
		var err error
		if matches[c], err = m.match(c); err != nil {
			return err
		}
	}
	r.noteDemands(matches)

	passages, total := r.ix.Totals()
	meanLength := float64(total) / float64(max(passages, 1))
	var previous []store.Posting
	populated := false
	for i, weight := range r.clauseWeights() {
		found, ok := matches[r.query.Wanted[i]]
		if !ok {
			var err error
			if found, err = m.match(r.query.Wanted[i]); err != nil {
				return err
			}
		}
		if len(found.where) > dense && !populated {
			populated = true
			populate(r.scores)
			if len(r.query.Wanted) > 1 {
				populate(m.scratch)
			}
		}
		for _, term := range found.terms {
			rarity := weight * words.Rarity(term.total, passages)
			for _, p := range term.postings {
				r.scores[p.ID] += float32(rarity * words.Weight(p.Places.Count(), int(r.ix.Row(p.ID).Length), meanLength))
			}
		}
		r.addTopic(found.where, weight, float64(total)/float64(max(len(r.ix.Files), 1)))
		if r.uses(Proximity) && len(previous) > 0 {
			bonus := float32(proximityShare * weight * words.Rarity(max(len(previous), len(found.where)), passages))
			for _, p := range m.intersect(previous, found.where, true) {
				r.scores[p.ID] += bonus
			}
		}
		previous = found.where
	}
	return nil
}

func (r *ranking) noteDemands(matches map[*query.Clause]match) {
	if len(matches) == 0 {
		return
	}
	r.demands = make([]uint16, r.ix.IDs())
	for i, group := range r.query.Required {
		for _, c := range group {
			for _, p := range matches[c].where {
				if int(r.demands[p.ID]) == i {
					r.demands[p.ID]++
				}
			}
		}
	}
	for _, c := range r.query.Excluded {
		if c.Exact() { // the others are left to Query.Check
			for _, p := range matches[c].where {
				r.demands[p.ID] = excluded
			}
		}
	}
}

// clauseWeights discounts the words that say who or when, as long as others say what.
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
		if c.Dating && r.uses(Dates) {
			weights[i] = asideWeight
		}
		for n, name := range names {
			if len(c.Terms) == 1 && slices.Contains(name, c.Terms[0]) {
				r.named[n+1], weights[i] = true, asideWeight
			}
		}
	}
	r.browsing = r.query.Question && !r.query.Date.IsZero() && r.query.Vague()
	return weights
}

// addTopic scores each file as one text, so that a session gains from words
// that are spread over its messages.
func (r *ranking) addTopic(where []store.Posting, weight, meanLength float64) {
	files := r.ix.Files
	counts, having := make([]int32, len(files)), 0
	i := 0
	for _, p := range where {
		// Postings come in long ascending stretches, so the file is usually near.
		for step := 0; step < 4 && i+1 < len(files) && p.ID >= files[i+1].First; step++ {
			i++
		}
		if p.ID-files[i].First >= files[i].Count {
			i = r.ix.FileOf(p.ID)
		}
		if counts[i]++; counts[i] == 1 {
			having++
		}
	}
	rarity := weight * words.Rarity(having, len(files))
	for i, n := range counts {
		if n > 0 {
			r.topics[i] += float32(rarity * words.Weight(int(n), int(files[i].Words), meanLength))
		}
	}
}
