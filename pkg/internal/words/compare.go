package words

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"hermes/pkg/internal/text"
)

// Same reports whether a and b are the same words, whatever their case, spacing and punctuation.
func Same(a, b string) bool { return spaced(a) == spaced(b) }

// Contains reports whether s has the words of part in a row, as Same compares them.
func Contains(s, part string) bool { return Finder(s)(part) }

// Finder returns Contains for one text and many parts.
func Finder(s string) func(part string) bool {
	s = spaced(s)
	return func(part string) bool {
		part = spaced(part)
		return part != " " && strings.Contains(s, part)
	}
}

// spaced returns the words of s with one space on both sides of each. Symbols
// count as words, so that C++ is not C, but marks of punctuation do not.
func spaced(s string) string {
	s = text.Canonical(s)
	var b strings.Builder
	b.WriteByte(' ')
	splitter := Splitter{spansOnly: true}
	for t := range splitter.Tokens(s) {
		word := s[t.Start:t.End]
		if t.Kind == Word || t.Kind == Symbol && word != "`" && (word == "#" || strings.ContainsFunc(word, unicode.IsSymbol)) {
			b.WriteString(strings.ToLower(strings.ReplaceAll(word, "’", "'")) + " ")
		}
	}
	return b.String()
}

// Related returns up to n of texts that share keywords with query, the best match first.
func Related(query string, texts []string, n int) []string {
	if len(texts) == 0 {
		return nil
	}
	wanted := Keywords(query)
	shared, docFreq := make([][]string, len(texts)), map[string]int{}
	for i, t := range texts {
		shared[i] = slices.DeleteFunc(Keywords(t), func(k string) bool {
			_, found := slices.BinarySearch(wanted, k)
			return !found
		})
		for _, k := range shared[i] {
			docFreq[k]++
		}
	}
	var found []string
	score := map[string]float64{}
	for i, t := range slices.Backward(texts) { // backwards, so that the later text wins a tie
		if len(shared[i]) == 0 || score[t] > 0 {
			continue
		}
		found = append(found, t)
		for _, k := range shared[i] {
			score[t] += IDF(docFreq[k], len(texts))
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return cmp.Compare(score[b], score[a]) })
	return found[:min(n, len(found))]
}

// ShareKeyword reports whether a and b have a keyword in common.
func ShareKeyword(a, b string) bool {
	theirs := Keywords(b)
	return slices.ContainsFunc(Keywords(a), func(keyword string) bool { return slices.Contains(theirs, keyword) })
}
