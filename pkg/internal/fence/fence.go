// Package fence takes the code out of markdown.
package fence

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A marker is a line that begins with three or more backticks or tildes.
type marker struct {
	indent, run string
	info        string // what follows, such as a language
}

func parseMarker(line string) (m marker, ok bool) {
	rest := strings.TrimLeft(line, " \t")
	if !strings.HasPrefix(rest, "```") && !strings.HasPrefix(rest, "~~~") {
		return marker{}, false
	}
	after := strings.TrimLeft(rest, rest[:1])
	m = marker{indent: line[:len(line)-len(rest)], run: rest[:len(rest)-len(after)], info: strings.TrimSpace(after)}
	return m, !strings.Contains(m.info, "`") // or it is a span within a line
}

// Code returns what the fenced blocks in s hold, with an empty line between them. Without
// a block it returns s. Models put a block within another without making the outer fence
// longer, so a fence that names a language opens an inner block, unlike in CommonMark.
func Code(s string) string {
	blocks := blocksOf(s, func(string) bool { return true })
	if blocks == nil {
		return s
	}
	return join(blocks)
}

// CodeIn is Code for the blocks whose language is wanted. Without such a block it returns "".
func CodeIn(s string, wanted func(language string) bool) string { return join(blocksOf(s, wanted)) }

// IsBareCode reports whether s seems to be code without a fence: it has a call or an assignment,
// no markdown for code, and no line at the margin that reads like a sentence.
func IsBareCode(s string) bool {
	for line := range strings.Lines(s) {
		first, _ := utf8.DecodeRuneInString(line)
		last, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(line))
		if unicode.IsLetter(first) && unicode.Is(unicode.Sentence_Terminal, last) {
			return false
		}
	}
	return strings.ContainsAny(s, "(=") && !strings.Contains(s, "`") && !strings.Contains(s, "~~~")
}

func join(blocks []string) string { return strings.TrimRight(strings.Join(blocks, "\n"), "\r\n") }

func (m marker) language() string {
	language, _, _ := strings.Cut(m.info, " ")
	return language
}

func blocksOf(s string, wanted func(language string) bool) (blocks []string) {
	var block strings.Builder
	var opener marker
	depth := 0
	margin := 0 // where the text of the current list item begins
	for line := range strings.Lines(s) {
		m, isMarker := parseMarker(line)
		if depth == 0 {
			margin = marginAfter(line, margin)
			if isMarker && width(m.indent) < margin+4 { // or it is within code that has no fence of its own
				opener, depth = m, 1
			}
			continue
		}
		// A fence that is indented far more, as in a docstring, is part of the code.
		matches := isMarker && strings.HasPrefix(m.run, opener.run) && width(m.indent) < width(opener.indent)+4
		if matches && m.info != "" {
			depth++
		} else if matches {
			depth--
		}
		if depth > 0 {
			block.WriteString(strings.TrimPrefix(line, opener.indent))
			continue
		}
		if wanted(opener.language()) {
			blocks = append(blocks, block.String())
		}
		block.Reset()
	}
	if depth > 0 && wanted(opener.language()) {
		blocks = append(blocks, block.String())
	}
	return blocks
}

// marginAfter returns the margin that holds from a line on. A list item moves it in, and a line that is not indented ends the list.
func marginAfter(line string, margin int) int {
	rest := strings.TrimLeft(line, " \t")
	indent := width(line[:len(line)-len(rest)])
	bullet, _, _ := strings.Cut(rest, " ")
	isItem := slices.Contains([]string{"-", "*", "+", ".", ")"}, strings.TrimLeft(bullet, "0123456789"))
	switch {
	case isItem && indent < margin+4:
		return indent + len(bullet) + 1
	case indent == 0 && strings.TrimSpace(line) != "":
		return 0
	}
	return margin
}

func width(indent string) int { return len(indent) + 3*strings.Count(indent, "\t") }
