package policy

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/text"
	"hermes/pkg/internal/toolname"
)

// A rule is TOOL(PATTERN), or a bare word that names a tool or a program, or
// else a pattern for commands.
type rule struct {
	source, tool, pattern string
}

type rules []rule

const curlyQuotes = "“”‘’„«"

// parseRules refuses a rule that could never match, since the user would mistake it for a safeguard.
func parseRules(h *home.Home, sources []string) (rules, error) {
	var parsed rules
	for _, source := range sources {
		s := strings.TrimSpace(source)
		tool, pattern, open := strings.Cut(s, "(")
		pattern, closed := strings.CutSuffix(pattern, ")")
		switch word := !strings.ContainsAny(tool, " \t/"); {
		case s == "" || word && open && (!closed || tool == "" || strings.TrimSpace(pattern) == ""):
			return nil, exit.Usage.Errorf("%q is not a rule; write TOOL, TOOL(PATTERN) or a command", source)
		case strings.IndexAny(s, curlyQuotes) == 0, word && open && strings.IndexAny(pattern, curlyQuotes) == 0:
			return nil, exit.Usage.Errorf("the rule %s is in curly quotation marks, which are no quotes to a shell or to YAML; use straight ones", source)
		case strings.Contains(strings.Fields(tool + " .")[0], ","), isList(s, word && open):
			return nil, exit.Usage.Errorf("%q is a list; give each rule by itself, or write terminal(PATTERN) for a command with a comma", source)
		case word && open && !strings.Contains(tool, "*") && !toolname.Reserved(tool) && !slices.Contains(toolname.Toolbox(h), tool):
			hint := cmp.Or(text.Suggest(tool, toolname.Builtin()), "; for a command, write terminal(PATTERN)")
			return nil, exit.Usage.Errorf("the rule %q names no tool%s", source, hint)
		case word && open:
			parsed = append(parsed, rule{source, tool, strings.TrimSpace(pattern)})
		case word:
			parsed = append(parsed, rule{source, tool, ""}, rule{source, "terminal", tool})
		default:
			parsed = append(parsed, rule{source, "terminal", s})
		}
	}
	return parsed, nil
}

// parseRestrictions reads ask or deny rules. Each command of a line is judged by itself,
// so a rule that spans several would forbid nothing.
func parseRestrictions(h *home.Home, sources []string) (rules, error) {
	parsed, err := parseRules(h, sources)
	for _, r := range parsed {
		if r.tool == "terminal" && spansCommands(r.pattern) {
			return nil, exit.Usage.Errorf("%q holds several commands, and a rule matches one; give each a rule of its own", r.source)
		}
		// Claude Code writes "git push:*" for "git push *". To npm, "test:*" is a family of scripts. So it forbids both.
		if command, ok := strings.CutSuffix(r.pattern, ":*"); ok && r.tool == "terminal" && strings.TrimSpace(command) != "" {
			parsed = append(parsed, rule{r.source, r.tool, command + " *"})
		}
	}
	return parsed, err
}

// spansCommands reports whether a pattern has a line break, or a shell's operator before a further word.
// One inside a word, as in "grep a|b", may be part of an argument.
func spansCommands(pattern string) bool {
	if !strings.ContainsAny(pattern, "\n;|&，、；") {
		return false
	}
	return regexp.MustCompile(`\n|[^\\];\s+[^-*\s]|\s(\|\|?|&&)\s*\S|[，、；]\s*[a-z]|^[\w-]+[;|]`).MatchString(withoutQuotes(pattern))
}

func withoutQuotes(s string) string {
	return regexp.MustCompile(`"(\\.|[^"])*"|'[^']*'`).ReplaceAllString(s, "x")
}

// isList reports whether a comma in s divides rules. One in quotes does not, nor one
// that belongs to an option, as in "cut -d, -f1" and "ps -o pid,cmd".
func isList(s string, hasTool bool) bool {
	if !strings.Contains(s, ",") {
		return false
	}
	s = withoutQuotes(s)
	if hasTool {
		return regexp.MustCompile(`\)\s*,`).MatchString(s)
	}
	beforeOptions, _, _ := strings.Cut(s, " -")
	return strings.Contains(beforeOptions, ",") || regexp.MustCompile(`,\s+[^-\s]`).MatchString(s)
}

// CheckRules reports the first of the rules that is malformed.
func CheckRules(h *home.Home, sources ...string) error {
	_, err := parseRules(h, sources)
	return err
}

// CheckRestrictions is CheckRules for ask and deny rules.
func CheckRestrictions(h *home.Home, sources ...string) error {
	_, err := parseRestrictions(h, sources)
	return err
}

// A matchMode errs towards refusing the call: rules that forbid match loosely, and
// rules that permit match strictly.
type matchMode bool

const loosely, strictly matchMode = true, false

func (rs rules) find(tool string, a act, m matchMode) *rule {
	for i, r := range rs {
		if (r.covers(tool, m) || r.tool == a.as) && r.matches(a, m) {
			return &rs[i]
		}
	}
	return nil
}

// covers reports whether r is about a tool. The bare word "file" may be a
// family of tools or a program, so it forbids both and permits only the second.
func (r rule) covers(tool string, m matchMode) bool {
	return wildcard(r.tool, ".*", tool) || (m == loosely || r.pattern != "") && slices.Contains(toolname.Family(r.tool), tool)
}

func (r rule) matches(a act, m matchMode) bool {
	switch {
	case r.pattern == "" || r.pattern == "*":
		return true
	case a.paths != nil:
		pattern := home.Expand(r.pattern)
		if !filepath.IsAbs(pattern) && (m == strictly || pattern[0] != '*') {
			pattern = filepath.Join(escape(a.base), pattern)
		}
		match := func(path string) bool { return wildcard(pattern, ".*", path) || wildcard(pattern+"/*", ".*", path) }
		if m == strictly {
			return match(a.paths[len(a.paths)-1]) // the path with its links resolved
		}
		return slices.ContainsFunc(a.paths, match)
	case a.words == nil:
		return wildcard(r.pattern, ".*", a.text)
	case m == loosely:
		return r.forbids(a.words)
	}
	text := commandText(a.words)
	if !strings.ContainsAny(r.pattern, " *") {
		return wildcard(r.pattern, "", commandText(a.words[:1]))
	}
	// Within a word, * neither reaches the next word nor climbs out of a folder.
	pattern, open := strings.CutSuffix(r.pattern, " *")
	for n := len(a.words); n == len(a.words) || open && n > 0; n-- {
		head := commandText(a.words[:n])
		if wildcard(pattern, "[^ ]*", head) && (!strings.Contains(head, "..") || strings.Contains(pattern, "..")) {
			return true
		}
	}
	return wildcard(r.pattern, "", text)
}

// forbids matches a command that has the rule's program and, in order, its
// other words, whatever stands between: "git push" catches git -C dir push -f.
func (r rule) forbids(words []string) bool {
	words = slices.Concat([]string{filepath.Base(words[0])}, words[1:])
	wanted := strings.Fields(strings.TrimSuffix(strings.ToLower(r.pattern), " *"))
	if wildcard(strings.ToLower(r.pattern), ".*", strings.ToLower(strings.Join(words, " "))) {
		return true
	}
	if !wildcard(filepath.Base(wanted[0]), ".*", strings.ToLower(words[0])) {
		return false
	}
	wanted = wanted[1:]
	for _, w := range words[1:] {
		if len(wanted) > 0 && wildcard(wanted[0], ".*", strings.ToLower(w)) {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

// wildcard matches s against a pattern in which * stands for the regular
// expression star, and \* for itself.
func wildcard(pattern, star, s string) bool {
	if !strings.Contains(pattern, "*") {
		return pattern == s
	}
	expr := strings.NewReplacer(`\\\*`, `\*`, `\*`, star).Replace(regexp.QuoteMeta(pattern))
	matched, _ := regexp.MatchString("(?s)^"+expr+"$", s)
	return matched
}

func escape(s string) string { return strings.ReplaceAll(s, "*", `\*`) }

// commandText writes a command so that its words can be told apart.
func commandText(words []string) string {
	words = slices.Clone(words)
	if slices.Contains([]string{"/bin", "/usr/bin", "/sbin", "/usr/sbin"}, filepath.Dir(words[0])) {
		words[0] = filepath.Base(words[0])
	}
	for i, w := range words {
		if w == "" || strings.ContainsAny(w, " \t\n") {
			words[i] = `"` + strings.ReplaceAll(w, `"`, `\"`) + `"`
		}
	}
	return strings.Join(words, " ")
}

// ruleFor returns the narrowest rule that allows a.
func ruleFor(tool string, a act) string {
	subject := a.subject()
	if strings.TrimSpace(subject) == "" {
		return tool
	}
	return tool + "(" + escape(subject) + ")"
}

// subject returns what a rule's pattern is matched against.
func (a act) subject() string {
	switch {
	case a.paths != nil:
		return a.paths[len(a.paths)-1]
	case a.words != nil:
		return commandText(a.words)
	}
	return a.text
}
