// Package redact takes out what looks like a key or a password. Another agent's
// logs hold secrets that Hermes was never told, and so cannot know by their value.
package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"hermes/pkg/home"
)

// A shape is a kind of secret. Searching gigabytes with a regular expression would
// take many minutes, so the pattern is tried only where one of the cues begins.
type shape struct {
	name       string
	cues       []string // in lower case
	pattern    string   // its first group is the secret
	inWord     bool     // the cue may be the end of a longer word, as in PGPASSWORD
	spansLines bool
}

// A value has letters and a digit, which tells it from most names in code.
const value = `([a-z][\w+/!#%@$*-]{4,}\d[\w+/!#%@$*=-]*|[a-z]{0,4}\d[\w+/!#%@$*-]*[a-z][\w+/!#%@$*=-]{4,})`

// An argument is a word of a command that is not a variable, a placeholder or the next option.
const argument = `([^\s"'\\$<{\[(-][^\s"'\\]{3,})`

var shapes = []shape{
	{name: "private-key", cues: []string{"-----begin "}, inWord: true, spansLines: true,
		pattern: `(?s)(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:.*?-----END [A-Z ]*-----|(?:\s|\\n)+(?:[\w+/=]{16,}(?:\s|\\n)*)+))`},
	{name: "key", cues: []string{"sk-", "sk_live_", "rk_live_"}, pattern: `(sk-[\w-]*[A-Za-z0-9]{20}[\w-]*|sk-(?:ant|proj)-[\w-]{20,}|[sr]k_live_\w{16,})`},
	{name: "key", cues: []string{"gh", "github_pat_", "glpat-"}, pattern: `(gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,})`},
	{name: "key", cues: []string{"akia", "aiza"}, pattern: `(AKIA[A-Z0-9]{16}|AIza[\w-]{35})`},
	{name: "key", cues: []string{"xox", "hf_", "npm_"}, pattern: `(xox[abprs]-[\w-]{16,}|(?:hf|npm)_[A-Za-z0-9]{30,})`},
	{name: "token", cues: []string{"eyj"}, pattern: `(eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]*)`},
	{name: "token", cues: []string{"bearer "}, pattern: `(?i)bearer +([\w.~+/-]*\d[\w.~+/=-]{12,}|[\w.~+/-]{12,}\d[\w.~+/=-]*)`},
	{name: "token", cues: []string{"authorization"}, pattern: `(?i)authorization["']?: *["']?(?:basic|token) +([\w+/=-]{8,})`},
	{name: "password", cues: []string{"://"}, inWord: true, pattern: `://[^\s/:@]*:([^\s/@$<{\[*][^\s/@]{3,})@`},
	{name: "password", cues: []string{"passw", "passphrase", "secret", "token", "apikey", "api key", "_key", "-key"}, inWord: true,
		pattern: `(?i)(?:passw(?:or)?d|passphrase|secret|token|api ?key|[_-]key)\\?["']?(?:[ \t]*[:=][ \t]*| +is +)\\?["']?` + value},
	{name: "password", cues: []string{"curl "}, pattern: `curl (?:[^|;]*? )?(?:-u ?|--user[ =])["']?[^\s:]*:` + argument},
	{name: "password", cues: []string{"mysql", "mariadb"}, pattern: `(?:mysql|mariadb)[\w-]* (?:[^|;&]*? )?-p["']?` + argument},
	{name: "password", cues: []string{"sshpass ", "--password"}, pattern: `(?:sshpass -p ?|--password[ =])["']?` + argument},
	// A line of a .env needs no digit to give itself away.
	{name: "password", cues: []string{"password=", "secret=", "token=", "_key="}, inWord: true,
		pattern: `(?:PASSWORD|SECRET|TOKEN|_KEY)=["']?([^\s"'$<{\[(][^\s"'\\]{5,})`},
}

var patterns = sync.OnceValue(func() (compiled []*regexp.Regexp) {
	for _, s := range shapes {
		compiled = append(compiled, regexp.MustCompile(`\A(?:`+s.pattern+`)`))
	}
	return compiled
})

// longest bounds how far a pattern is followed. It has room for any private key.
const longest = 16 << 10

type secret struct {
	start, end int
	name       string
}

// Text returns s with a placeholder for each secret that it recognises.
func Text(s string) string {
	found := find(s)
	if found == nil {
		return s
	}
	slices.SortStableFunc(found, func(a, b secret) int { return a.start - b.start })
	var b strings.Builder
	done := 0
	for _, f := range found {
		if f.start >= done {
			b.WriteString(s[done:f.start])
			b.WriteString(home.Placeholder(f.name))
		}
		done = max(done, f.end)
	}
	b.WriteString(s[done:])
	return b.String()
}

func find(s string) (found []secret) {
	lower := lowerASCII(s)
	for i, shape := range shapes {
		for _, cue := range shape.cues {
			for at := 0; ; at += len(cue) {
				next := strings.Index(lower[at:], cue)
				if next < 0 {
					break
				}
				at += next
				if !shape.inWord && !beginsWord(lower, at) || isPlaceholder(s, at) {
					continue
				}
				rest := s[at:min(len(s), at+longest)]
				if !shape.spansLines { // a match takes time by the size of its input, even if it fails at once
					rest, _, _ = strings.Cut(rest, "\n")
				}
				if m := patterns()[i].FindStringSubmatchIndex(rest); m != nil {
					found = append(found, secret{at + m[2], at + m[3], shape.name})
				}
			}
		}
	}
	return found
}

// beginsWord also holds after an escaped line end, as in JSON that a tool printed.
func beginsWord(lower string, at int) bool {
	return at == 0 || lower[at-1] < 'a' || lower[at-1] > 'z' || strings.HasSuffix(lower[:at], `\n`)
}

// isPlaceholder reports whether the cue at s[at] is the word "secret" of a placeholder, which a name follows.
func isPlaceholder(s string, at int) bool { return at > 0 && strings.HasPrefix(s[at-1:], "[secret:") }

// lowerASCII keeps each byte in its place, which strings.ToLower does not.
func lowerASCII(s string) string {
	b := []byte(s)
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] = c - 'A' + 'a'
		}
	}
	return string(b)
}
