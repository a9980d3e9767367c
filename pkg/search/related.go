package search

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"hermes/pkg/internal/text"
	"hermes/pkg/internal/words"
	"hermes/pkg/journal"
	"hermes/pkg/llm"
	"hermes/pkg/search/internal/query"
	"hermes/pkg/search/internal/store"
	"hermes/pkg/session"
)

// These bound the time that Related takes.
const (
	maxRelated         = 3
	maxRelatedReads    = 6      // of passages from their files
	maxRelatedFiles    = 50     // whose beginning is read
	maxRelatedPostings = 30_000 // that are scored
	maxRelatedWords    = 16     // of the request, without stop words
)

// Refresh brings the index up to date, as each search does first.
func (s *Searcher) Refresh(ctx context.Context) error {
	return s.withIndex(ctx, quickCheck, func(*store.Index, bool) error { return nil })
}

// Related returns the few notes and messages that bear on a request, for another agent to read.
// That is only what was said in the user's conversations, and never what a tool printed.
// The session with the id except, here or in the agent that it came from, is left out.
//
// Someone is waiting for the request to be sent, so Related takes the index as it is and waits for no lock.
func (s *Searcher) Related(ctx context.Context, request, except string) (hits []Hit, err error) {
	req := Request{Query: plainWords(request), Filter: Filter{In: []string{Sessions, Notes}}, Without: Dates}
	keywords := words.Keywords(req.Query)
	if len(keywords) < 2 {
		return nil, nil
	}
	f, err := s.compile(req.Filter)
	if err != nil {
		return nil, err
	}
	f.onlySpeech = true
	ix := store.Peek(s.indexDir())
	defer ix.Close()
	err = store.Guard(func() error {
		r := &ranking{Searcher: s, ix: ix, req: req, query: query.Parse(req.Query, s.Home.Now().Local()), filter: f}
		if err := r.dropCommonest(); err != nil {
			return err
		}
		if err := r.rank(ctx); err != nil {
			return err
		}
		hits, err = r.chooseRelated(keywords, except)
		return err
	})
	return hits, err
}

// plainWords returns the start of a request without the quotes, dashes and capitals that a query takes for operators.
func plainWords(request string) string {
	request = strings.Map(func(r rune) rune {
		if unicode.IsPunct(r) || unicode.IsSymbol(r) {
			return ' '
		}
		return r
	}, text.Head(request, 4<<10))
	request = strings.NewReplacer("AND", "and", "OR", "or", "NOT", "not").Replace(request)
	n := 0
	for t := range words.Tokens(request) {
		if t.Kind == words.Word && !t.Stop {
			n++
		}
		if n > maxRelatedWords {
			return request[:t.Start]
		}
	}
	return request
}

// dropCommonest leaves in the query its rarest words, as many as can be scored in the time.
// The others would take the longest, and add the least to a score. The rarest that occurs always stays.
func (r *ranking) dropCommonest() error {
	postings := map[*query.Clause]int{}
	for _, c := range r.query.Wanted {
		for _, term := range c.Terms {
			n, err := r.ix.Count(term)
			if err != nil {
				return err
			}
			postings[c] += n
		}
	}
	tooCommon := map[*query.Clause]bool{}
	total := 0
	for _, c := range slices.SortedStableFunc(slices.Values(r.query.Wanted), func(a, b *query.Clause) int { return postings[a] - postings[b] }) {
		tooCommon[c] = total > 0 && total+postings[c] > maxRelatedPostings
		total += postings[c]
	}
	r.query.Wanted = slices.DeleteFunc(r.query.Wanted, func(c *query.Clause) bool { return tooCommon[c] })
	return nil
}

func (r *ranking) chooseRelated(keywords []string, except string) (related []Hit, err error) {
	c := &chooser{ranking: r, checkedAll: true, taken: map[location]bool{}}
	lendable := map[int]bool{}
	reads := 0
	for next := range r.candidates() {
		n := r.ix.FileOf(next.id)
		if _, known := lendable[n]; !known {
			if len(lendable) == maxRelatedFiles {
				break
			}
			lendable[n] = r.isLendable(r.ix.Files[n].Path, except)
		}
		if !lendable[n] {
			continue
		}
		taken, err := c.take(next)
		if err != nil {
			return nil, err
		}
		if taken && adds(c.hits[len(c.hits)-1], related, r.req.Query, keywords) {
			related = append(related, c.hits[len(c.hits)-1])
		}
		reads++
		if len(related) == maxRelated || reads == maxRelatedReads {
			break
		}
	}
	if c.untrusted {
		return related, r.Caller.MarkUntrusted()
	}
	return related, nil
}

// adds reports whether a hit is close to the request, and says more than it and the earlier hits.
// Nearly every request shares a word with something, so one is not enough.
func adds(hit Hit, earlier []Hit, request string, keywords []string) bool {
	shared := slices.DeleteFunc(words.Keywords(hit.Text), func(k string) bool { return !slices.Contains(keywords, k) })
	repeats := func(other Hit) bool { return words.Same(other.Text, hit.Text) }
	return len(shared) >= max(2, len(keywords)/4) && !words.Same(plainWords(hit.Text), request) && !slices.ContainsFunc(earlier, repeats)
}

// isLendable rules out the archive, whose facts no longer hold, the overflow notes, which count as
// memory, and sessions that began as private or with strangers' text as their input.
func (s *Searcher) isLendable(path, except string) bool {
	if kindOf(path) == Notes {
		return path != journal.Archive && !strings.HasPrefix(path, journal.Overflow)
	}
	for e, err := range session.Events(s.Home, s.Home.Path(path)) {
		switch {
		case err != nil, e.Private, e.Type == session.TypeUntrusted && e.Reason != session.Fetched:
			return false
		case e.Type == session.TypeSession && except != "" && (e.ID == except || e.OriginID == except):
			return false
		case e.IsMessage() && e.Role != llm.User:
			return true
		}
	}
	return true
}
