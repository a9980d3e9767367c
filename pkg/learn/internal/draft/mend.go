package draft

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// mendings returns variations of a proposal that has failed its tests, the strictest first. A small model
// writes better samples than patterns, so each variation requires some text that only the good sample has.
func mendings(p proposal, lesson string) (variations []proposal) {
	p.Forbid, p.Min, p.Max = "", 0, 0
	for _, literal := range slices.Concat(literalsOf(lesson), marksOf(p.Good)) {
		if strings.Count(p.Good, literal) <= strings.Count(p.Bad, literal) {
			continue
		}
		quoted := regexp.QuoteMeta(literal)
		v := p
		for _, v.Require = range []string{"^" + quoted, quoted + "$", quoted} {
			if v.Each != "" {
				variations = append(variations, v)
			}
		}
		v.Each = ""
		variations = append(variations, v)
	}
	return variations
}

// literalsOf returns the words of a lesson that stand in quotation marks.
func literalsOf(lesson string) (literals []string) {
	for word := range strings.FieldsSeq(lesson) {
		word = strings.TrimRight(word, ".,;:!")
		if bare := strings.TrimFunc(word, isQuotationMark); len(bare) < len(word) && bare != "" {
			literals = append(literals, bare)
		}
	}
	return literals
}

func isQuotationMark(r rune) bool { return r == '`' || unicode.Is(unicode.Quotation_Mark, r) }

// marksOf returns the signs with which lines of a sample begin, such as those of a comment.
func marksOf(sample string) (marks []string) {
	for line := range strings.Lines(sample) {
		line = strings.TrimSpace(line)
		rest := strings.TrimLeftFunc(line, unicode.IsPunct)
		if mark := strings.TrimSuffix(line, rest); mark != "" {
			marks = append(marks, mark)
		}
	}
	return marks
}
