package draft

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"hermes/pkg/learn/internal/fewshot"
	"hermes/pkg/llm"
)

// variations returns what to try for a small model's proposal, the likeliest first. Such a model
// writes better samples than patterns, and adds keys that nothing calls for. So its patterns are
// tried one at a time, and then others that come from its samples and from the prompt's examples.
func variations(p proposal, lesson string) []proposal {
	if p.Check != "" || p.Require+p.Forbid == "" && len(p.Code) == 0 {
		return []proposal{p}
	}
	lean := p
	lean.Deny, lean.Min, lean.Max = nil, 0, 0
	lean.Require, lean.Forbid = "", ""
	var own, derived []proposal
	for _, part := range partsFor(p) {
		v := lean
		v.part = part
		required, forbidden := v, v
		required.Require, forbidden.Forbid = p.Require, p.Forbid
		own = append(own, required, forbidden)
	}
	for _, lean.Require = range requirements(p, lesson) {
		for _, lean.part = range partsFor(p) {
			derived = append(derived, lean)
		}
	}
	return slices.Concat(own[:2], []proposal{p}, own[2:], derived)
}

// partsFor returns the proposal's own part, those of the examples in its language, and last the whole work.
func partsFor(p proposal) []part {
	parts := []part{p.part}
	if p.Each == "" {
		return parts
	}
	for _, m := range fewshot.Request("rule-draft").Messages {
		example, err := parse(m.Content)
		if m.Role == llm.Assistant && err == nil && example.Each != "" && slices.Equal(example.Code, p.Code) {
			parts = append(parts, example.part)
		}
	}
	return append(parts, part{})
}

// requirements returns patterns for text that the good sample has more of than the bad one.
func requirements(p proposal, lesson string) (patterns []string) {
	isAdded := func(s string) bool { return strings.Count(p.Good, s) > strings.Count(p.Bad, s) }
	for _, literal := range quotedIn(lesson) {
		quoted := regexp.QuoteMeta(literal)
		if isAdded(literal) && strings.ContainsAny(p.Require, "^$") {
			patterns = append(patterns, "^"+quoted, quoted+"$")
		}
		if isAdded(literal) {
			patterns = append(patterns, quoted)
		}
	}
	for _, word := range firstWords(p.Good) {
		if isAdded(word) && slices.Contains(strings.Fields(lesson), word) {
			patterns = append(patterns, `\b`+regexp.QuoteMeta(word)+`\b`)
		}
	}
	for _, mark := range marksOf(p.Good) {
		if isAdded(mark) {
			patterns = append(patterns, regexp.QuoteMeta(mark))
		}
	}
	return patterns
}

// quotedIn returns the words of a lesson that stand in quotation marks.
func quotedIn(lesson string) (literals []string) {
	for word := range strings.FieldsSeq(lesson) {
		word = strings.TrimRight(word, ".,;:!")
		if bare := strings.TrimFunc(word, isQuotationMark); len(bare) < len(word) && bare != "" {
			literals = append(literals, bare)
		}
	}
	return literals
}

func isQuotationMark(r rune) bool { return r == '`' || unicode.Is(unicode.Quotation_Mark, r) }

// firstWords returns the words with which the lines of a sample begin, as statements do.
func firstWords(sample string) (words []string) {
	for line := range strings.Lines(sample) {
		if word := leading(line, unicode.IsLetter); word != "" {
			words = append(words, word)
		}
	}
	return words
}

// marksOf returns the signs that begin a line of a sample or stand by themselves, such as those of a comment.
func marksOf(sample string) (marks []string) {
	for line := range strings.Lines(sample) {
		for i, field := range strings.Fields(line) {
			isSign := func(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) }
			if mark := leading(field, unicode.IsPunct); mark != "" && i == 0 {
				marks = append(marks, mark)
			} else if mark != "" && leading(field, isSign) == field {
				marks = append(marks, field)
			}
		}
	}
	return marks
}

// leading returns the run of such characters with which s begins, after any space.
func leading(s string, such func(rune) bool) string {
	s = strings.TrimSpace(s)
	return strings.TrimSuffix(s, strings.TrimLeftFunc(s, such))
}
