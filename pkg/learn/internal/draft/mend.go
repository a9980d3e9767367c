package draft

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"hermes/pkg/internal/rule"
	"hermes/pkg/learn/internal/fewshot"
)

// mend returns the best variation of a small model's proposal that passes the tests, or nil. Such a model
// writes better samples than patterns, and adds keys that nothing calls for. So its patterns are
// tried one at a time, and then others that come from its samples, on each part that may be meant.
func (d *Drafter) mend(ctx context.Context, p proposal, r rule.Rule) *rule.Rule {
	if p.Check != "" || len(p.Code) == 0 && p.Require+p.Forbid == "" || p.losesItsThing() {
		return nil
	}
	parts, code := partsFor(p)
	tries := patternsFor(p, r.Text)
	p.Deny, p.Min, p.Max = nil, 0, 0
	for _, try := range tries {
		p.Require, p.Forbid = try.require, try.forbid
		var passed []*rule.Rule
		for _, p.part = range parts {
			if tested, err := d.build(ctx, p, r); err == nil {
				passed = append(passed, tested)
			}
		}
		if len(passed) > 0 { // the one that picks out least is least likely to fire on something else
			return slices.MinFunc(passed, func(a, b *rule.Rule) int { return reach(a, code) - reach(b, code) })
		}
	}
	return nil
}

// reach returns how many bytes of code a rule judges.
func reach(r *rule.Rule, code string) int { return len(strings.Join(r.Parts(code), "")) }

// partsFor returns the parts of the prompt's examples in the proposal's language, its own, and the
// whole work. code is the good samples of them all.
func partsFor(p proposal) (parts []part, code string) {
	for _, m := range fewshot.Request("rule-draft").Messages {
		example, err := parse(m.Content)
		if err == nil && p.Each != "" && example.Each != "" && len(p.Code) > 0 && slices.Equal(example.Code, p.Code) {
			parts = append(parts, example.part)
			code += example.Good
		}
	}
	return append(parts, p.part, part{}), code + p.Good
}

// losesItsThing reports whether the good sample lacks the very thing that must be put right, which no pattern can mend.
func (p proposal) losesItsThing() bool {
	each, err := regexp.Compile("(?m)" + p.Each)
	return err == nil && p.Require != "" && each.MatchString(p.Bad) && !each.MatchString(p.Good)
}

// patterns are what a part must and must not match.
type patterns struct{ require, forbid string }

// patternsFor returns the proposal's own patterns, and others for text that only its good sample has.
// What the user put in quotation marks outranks a pattern that leaves it out.
func patternsFor(p proposal, lesson string) []patterns {
	isAdded := func(s string) bool { return strings.Count(p.Good, s) > strings.Count(p.Bad, s) }
	own := []patterns{{require: p.Require}, {forbid: p.Forbid}}
	var quoted, others []patterns
	hasQuoted := false
	for _, literal := range quotedIn(lesson) {
		if !isAdded(literal) {
			continue
		}
		pattern := regexp.QuoteMeta(literal)
		hasQuoted = hasQuoted || strings.Contains(p.Require, literal)
		if strings.ContainsAny(p.Require, "^$") {
			quoted = append(quoted, patterns{require: "^" + pattern}, patterns{require: pattern + "$"})
		}
		quoted = append(quoted, patterns{require: pattern})
	}
	for _, word := range firstWords(p.Good) {
		if isAdded(word) && slices.Contains(strings.Fields(lesson), word) {
			others = append(others, patterns{require: `\b` + regexp.QuoteMeta(word) + `\b`})
		}
	}
	for _, mark := range marksOf(p.Good) {
		if isAdded(mark) {
			others = append(others, patterns{require: regexp.QuoteMeta(mark)})
		}
	}
	if p.Require == "" || hasQuoted {
		return slices.Concat(own, quoted, others)
	}
	return slices.Concat(quoted, own, others)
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
