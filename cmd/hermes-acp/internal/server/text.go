package server

import (
	"fmt"
	"strings"
)

// codeBlock keeps an editor from reading text as markdown, in a fence that the text cannot close.
func codeBlock(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}

// titleOf returns the start of text, on one line.
func titleOf(text string) string {
	const limit = 100 // characters
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > limit {
		return string(line[:limit-1]) + "…"
	}
	return string(line)
}

// abridge keeps the two ends of a text that is longer than limit.
func abridge(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit/2], "") + "\n" + lastPart(text[limit/2:], limit/2)
}

// lastPart keeps the end of a text that is longer than limit.
func lastPart(text string, limit int) string {
	cut := len(text) - limit
	if cut <= 0 {
		return text
	}
	return fmt.Sprintf("[%d bytes are not shown]\n%s", cut, strings.ToValidUTF8(text[cut:], ""))
}
