package transcript

import (
	"regexp"
	"strings"
	"sync"
)

// A prompt is a message in the user's role, divided by who wrote it.
type prompt struct {
	words string // typed by the user
	data  string // added by the agent: files, piped input, the output of commands
}

// instructions are the elements that only tell a model how to behave. Every
// session repeats them, so they are not worth searching either.
var instructions = map[string]bool{
	"system-reminder": true, "user-prompt-submit-hook": true, "local-command-caveat": true, // Claude Code
	"user_instructions": true, "environment_context": true, "turn_aborted": true, // Codex
	"skill":         true, // Codex and pi
	"hermes-memory": true, // what Hermes lent
}

var openingTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[ \t]*<([A-Za-z][\w-]*)(?:\s[^<>]*)?>`) })

// divide tells the user's words from what an agent added. All agents wrap their additions
// in elements, and keep inventing new ones. So no element that begins a line counts as
// the user's, whatever its name. Only instructions are looked for in a code block too,
// since the user may have left it open.
func divide(texts ...string) prompt {
	var words, data strings.Builder
	for _, rest := range texts {
		inCode := false
		unclosed := map[string]bool{}
		for rest != "" {
			if name, size := element(rest, unclosed); size > 0 && (!inCode || instructions[name]) {
				if !instructions[name] || !strings.HasSuffix(rest[:size], "</"+name+">") { // left open, it may be the user's
					data.WriteString(rest[:size] + "\n")
				}
				rest = strings.TrimPrefix(rest[size:], "\n")
				continue
			}
			line, after, _ := strings.Cut(rest, "\n")
			if at := closedInstruction(line, rest, unclosed); at > 0 && !inCode {
				words.WriteString(line[:at])
				rest = rest[at:]
				continue
			}
			rest = after
			words.WriteString(line + "\n")
			if strings.Count(line, "```")%2 == 1 {
				inCode = !inCode
			}
		}
	}
	return prompt{words.String(), data.String()}
}

// element returns the name and the size of the element with which s begins, if it does.
// It notes the names that are never closed, so that a page of <br> is searched only once.
func element(s string, unclosed map[string]bool) (name string, size int) {
	const longestTag = 4096
	if !strings.HasPrefix(strings.TrimLeft(s, " \t"), "<") {
		return "", 0
	}
	tag := openingTag().FindStringSubmatch(s[:min(len(s), longestTag)])
	if tag == nil || unclosed[tag[1]] && !instructions[tag[1]] {
		return "", 0
	}
	name = tag[1]
	closing := "</" + name + ">"
	find := strings.LastIndex // a file may itself hold the closing tag
	if instructions[name] {
		find = strings.Index // the user's words may stand between two of these
	}
	if end := find(s, closing); end >= 0 {
		return name, end + len(closing)
	}
	if instructions[name] {
		return name, len(s)
	}
	unclosed[name] = true
	return "", 0
}

// closedInstruction returns where in line, the first of s, an instruction begins, or 0.
// One that is never closed, or stands in backticks, is only being talked about.
func closedInstruction(line, s string, unclosed map[string]bool) int {
	for at := range line {
		if line[at] != '<' {
			continue
		}
		name, _, _ := strings.Cut(line[at+1:min(len(line), at+64)], ">")
		if !instructions[name] || unclosed[name] || strings.HasSuffix(line[:at], "`") {
			continue
		}
		if strings.Contains(s[at:], "</"+name+">") {
			return at
		}
		unclosed[name] = true
	}
	return 0
}

// asData returns p for a message that the user did not write at all.
func (p prompt) asData() prompt { return prompt{data: p.words + p.data} }

// inner returns the text of the first element of that name in s, or "".
func inner(s, name string) string {
	_, rest, _ := strings.Cut(s, "<"+name+">")
	text, _, _ := strings.Cut(rest, "</"+name+">")
	return strings.TrimSpace(text)
}
