package rule

import (
	"regexp"
	"strings"
)

// A span is a part of a text. The zero span stands for something that is missing.
type span struct{ start, end int }

// matches returns where pattern matches in s or, if it has a group, where its first group does.
func matches(pattern *regexp.Regexp, s string) (spans []span) {
	if pattern == nil {
		return nil
	}
	for _, m := range pattern.FindAllStringSubmatchIndex(s, -1) {
		if len(m) > 2 && m[2] >= 0 {
			m = m[2:]
		}
		spans = append(spans, span{m[0], m[1]})
	}
	return spans
}

// line returns the line of s in which the span begins, or "" for the zero span.
func (at span) line(s string) string {
	if at == (span{}) {
		return ""
	}
	const reach = 1000 // so that many matches in one long line cost little
	before := s[max(0, at.start-reach):at.start]
	after, _, _ := strings.Cut(s[at.start:min(len(s), at.start+reach)], "\n")
	return strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:] + after)
}
