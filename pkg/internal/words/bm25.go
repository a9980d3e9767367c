package words

import (
	"math"
	"slices"
)

// BM25's constants, at the values usual for short passages.
const (
	k1 = 0.9
	b  = 0.4
)

// Rarity is the inverse document frequency of a term that n of total texts have.
func Rarity(n, total int) float64 {
	return math.Log(1 + (float64(max(total-n, 0))+0.5)/(float64(n)+0.5))
}

// Weight is what count uses of a term are worth in a text of the given length
// in words. A text's BM25 score is the sum of Rarity times Weight.
func Weight(count, length int, meanLength float64) float64 {
	tf := float64(count)
	return tf * (k1 + 1) / (tf + k1*(1-b+b*float64(length)/max(meanLength, 1)))
}

// Keywords returns the distinct terms that say what s is about. Stop words count
// only if it has no others.
func Keywords(s string) []string {
	var telling, rest []string
	for t := range Tokens(s) {
		first := []rune(t.Term + " ")[0]
		switch {
		case t.Kind == Symbol:
		case t.Stop, t.Kind == Word && Unspaced(first):
			rest = append(rest, t.Term)
		default:
			telling = append(telling, t.Term)
		}
	}
	if len(telling) == 0 {
		telling = rest
	}
	slices.Sort(telling)
	return slices.Compact(telling)
}

// A Match is how well one text answers a query.
type Match struct {
	Score float64 // BM25; 0 if they share no keyword
	Terms int     // how many of the query's keywords the text has
}

// Rank scores each of texts against query, with no index. To give a field such
// as a name more weight, repeat it.
func Rank(query string, texts []string) []Match {
	keywords := Keywords(query)
	counts, lengths := make([]map[int]int, len(texts)), make([]int, len(texts))
	having, total := make([]int, len(keywords)), 0
	var sp Splitter
	for i, s := range texts {
		counts[i] = map[int]int{}
		for t := range sp.Tokens(s) {
			if t.Kind == Word {
				lengths[i]++
			}
			if k, ok := slices.BinarySearch(keywords, t.Term); ok {
				if counts[i][k]++; counts[i][k] == 1 {
					having[k]++
				}
			}
		}
		total += lengths[i]
	}
	matches := make([]Match, len(texts))
	for i := range texts {
		matches[i].Terms = len(counts[i])
		for k, n := range having {
			matches[i].Score += Rarity(n, len(texts)) * Weight(counts[i][k], lengths[i], float64(total)/float64(len(texts)))
		}
	}
	return matches
}
