// Package rule reads rules/NAME.md, a lesson that is enforced, and judges work by it.
package rule

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/frontmatter"
	"hermes/pkg/internal/project"
	"hermes/pkg/internal/words"
	"hermes/pkg/policy"
)

// Dir is the folder of the home that holds the rules.
const Dir = "rules"

const fileLimit = 1 << 20

// A Rule is something that the agent's work must satisfy. hermes-rule(5) explains the keys.
type Rule struct {
	Name string `yaml:"-"`
	Text string `yaml:"-"` // what the model is told when it breaks the rule

	When    []string `yaml:"when,flow,omitempty"`
	Project string   `yaml:"project,omitempty"`
	Files   []string `yaml:"files,flow,omitempty"`
	Code    []string `yaml:"code,flow,omitempty"`

	Deny    []string `yaml:"deny,flow,omitempty"`
	Within  string   `yaml:"within,omitempty"`
	Each    string   `yaml:"each,omitempty"`
	Forbid  string   `yaml:"forbid,omitempty"`
	Require string   `yaml:"require,omitempty"`
	Min     int      `yaml:"min,omitempty"`
	Max     int      `yaml:"max,omitempty"`
	Check   string   `yaml:"check,omitempty"`

	Counterexample string `yaml:"counterexample,omitempty"`
	Example        string `yaml:"example,omitempty"`

	source                        string
	within, each, forbid, require *regexp.Regexp // nil if the key is missing
}

// Path returns the file of the named rule, relative to the home.
func Path(name string) string { return path.Join(Dir, name+".md") }

// Load returns the home's rules. Its error names the file and the line of each that cannot be read.
func Load(h *home.Home) (rules []*Rule, err error) {
	entries, err := os.ReadDir(h.Path(Dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		name, isRule := strings.CutSuffix(e.Name(), ".md")
		if name == "README" || e.Name()[0] == '.' || file.IsDebris(e.Name()) {
			continue
		}
		if !isRule || e.IsDir() {
			h.Warnf("%s is not enforced; a rule is a file NAME.md, directly in %s/", h.Path(Dir, e.Name()), Dir)
			continue
		}
		r, readErr := read(h, name)
		if readErr != nil {
			err = errors.Join(err, readErr)
			continue
		}
		if !r.JudgesText() && len(r.Deny) == 0 && r.Check == "" {
			h.Warnf("%s checks nothing; give it deny, forbid, require, each or check", h.Path(Path(name)))
		}
		rules = append(rules, r)
	}
	return rules, err
}

func read(h *home.Home, name string) (*Rule, error) {
	source, err := h.ReadText(h.Path(Path(name)), fileLimit)
	if err != nil {
		return nil, err
	}
	return Parse(h, name, source)
}

var keys = frontmatter.Keys{
	MayBeBlank: []string{"example", "counterexample"},
	Patterns:   []string{"within", "each", "forbid", "require"},
	InWords:    []string{"when", "code"},
}

// Parse reads the text of a rule's file.
func Parse(h *home.Home, name, source string) (*Rule, error) {
	where := h.Path(Path(name))
	doc, err := frontmatter.Split(source)
	if err != nil {
		return nil, exit.Usage.Errorf("%s:1: %w", where, err)
	}
	if doc.Open == "" && regexp.MustCompile(`(?m)^\s*(deny|forbid|require|each|check):`).MatchString(source) {
		return nil, exit.Usage.Errorf("%s:1: a rule begins with its keys between two --- lines", where)
	}
	if strings.Contains(doc.YAML, "files: *") { // YAML reserves the star
		doc = doc.Verbatim("files")
	}
	pairs, err := doc.Verbatim("check").Pairs(where, "forbid: 'TODO'")
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(pairs, seemsCutShort); i >= 0 {
		const advice = "put the value in single quotes, or a space after the #"
		return nil, exit.Usage.Errorf("%s:%d: %s is read as a comment; %s", where, pairs[i].Line, pairs[i].LineComment, advice)
	}
	r := &Rule{Name: name, Text: strings.TrimSpace(doc.Body), source: source}
	lines, err := keys.Fill(where, pairs, r)
	if err != nil {
		return nil, err
	}
	if key, why := r.compile(h); why != nil {
		return nil, exit.Usage.Errorf("%s:%d: %w", where, lines.Of(key), why)
	}
	return r, nil
}

// seemsCutShort reports whether YAML has taken the rest of an unquoted pattern, such as TODO #\d+, for a comment.
func seemsCutShort(value *yaml.Node) bool {
	isUnquotedText := value.Tag == "!!str" && value.Style == 0
	return isUnquotedText && len(value.LineComment) > 1 && !strings.HasPrefix(value.LineComment, "# ")
}

// New returns the rule that the fields of draft describe, as it would be read from its file.
func New(h *home.Home, draft Rule) (*Rule, error) {
	front, err := yaml.Marshal(draft)
	if err != nil {
		return nil, err
	}
	return Parse(h, draft.Name, "---\n"+string(front)+"---\n"+draft.Text+"\n")
}

// compile prepares the patterns, and finds the first key whose value makes no sense.
func (r *Rule) compile(h *home.Home) (key string, why error) {
	var errs [4]error
	r.within, errs[0] = compilePattern(r.Within)
	r.each, errs[1] = compilePattern(r.Each)
	r.forbid, errs[2] = compilePattern(r.Forbid)
	r.require, errs[3] = compilePattern(r.Require)
	for i, key := range []string{"within", "each", "forbid", "require"} {
		if errs[i] != nil {
			return key, fmt.Errorf("%s: %w", key, errs[i])
		}
	}
	isMalformed := func(pattern string) bool { return !doublestar.ValidatePattern(pattern) }
	switch {
	case slices.ContainsFunc(r.Files, isMalformed):
		return "files", errors.New("files must be patterns such as '*.py'")
	case r.within != nil && r.each == nil:
		return "within", errors.New("within says where to look for each:, which is missing")
	case r.Min > 0 && r.each == nil:
		return "min", errors.New("min counts the matches of each:, which is missing")
	case r.Max > 0 && r.each == nil:
		return "max", errors.New("max counts the matches of each:, which is missing")
	case r.Max > 0 && r.Min > r.Max:
		return "max", errors.New("max is less than min")
	case r.each != nil && !r.JudgesText():
		return "each", errors.New("each needs forbid, require, min or max")
	}
	return "deny", policy.CheckRestrictions(h, r.Deny...)
}

// compilePattern lets ^ and $ match at each line, as they do in grep.
func compilePattern(pattern string) (*regexp.Regexp, error) {
	pattern = strings.TrimRight(pattern, "\n\u00a0") // the end of a YAML block, or a paste's no-break space
	switch {
	case pattern == "":
		return nil, nil
	case strings.Contains(pattern, "\b"):
		return nil, errors.New(`in double quotes, \b is a backspace; use single quotes`)
	case regexp.MustCompile(`^[“‘„«].+[”’“»]$`).MatchString(pattern):
		return nil, errors.New("it is in curly quotation marks; use straight ones, or if they are part of the pattern, put it in parentheses")
	}
	if _, err := regexp.Compile(pattern); err != nil { // so that the message quotes what was written
		return nil, err
	}
	return regexp.Compile("(?m)" + pattern)
}

// Words returns what the model is told of the rule.
func (r *Rule) Words() string { return cmp.Or(r.Text, r.Name) }

// JudgesText reports whether the rule has something to say about an answer or about added lines.
func (r *Rule) JudgesText() bool { return r.forbid != nil || r.require != nil || r.Min+r.Max > 0 }

// Applies reports whether the rule holds for a request that is made in the folder dir.
func (r *Rule) Applies(request, dir string) bool {
	if r.Project != "" && !r.isFor(dir) {
		return false
	}
	return len(r.When) == 0 || slices.ContainsFunc(r.When, func(word string) bool { return hasWord(request, word) })
}

// isFor reports whether dir is in the rule's project, which is given by its name or its path.
func (r *Rule) isFor(dir string) bool {
	if top := home.Expand(r.Project); path.IsAbs(top) {
		return home.Within(file.Resolve(dir), file.Resolve(top))
	}
	return project.Contains(r.Project, dir)
}

// hasWord finds other forms of a word too, such as "reviews" for "review".
func hasWord(request, word string) bool {
	stems := words.Keywords(word)
	return words.Contains(request, word) || len(stems) == 1 && slices.Contains(words.Keywords(request), stems[0])
}

// CoversFile reports whether the absolute path is one of the rule's files.
func (r *Rule) CoversFile(name string) bool {
	for _, item := range r.Files {
		patterns := []string{item}
		if !strings.Contains(item, "{") {
			patterns = append(patterns, strings.Fields(strings.ReplaceAll(item, ",", " "))...)
		}
		if slices.ContainsFunc(patterns, func(pattern string) bool { return matchesFile(pattern, name) }) {
			return true
		}
	}
	return false
}

// matchesFile takes a folder for all that is in it, and ".py" for "*.py".
func matchesFile(pattern, name string) bool {
	pattern = path.Clean(home.Expand(pattern))
	if pattern == path.Ext(name) {
		return true
	}
	if !path.IsAbs(pattern) {
		pattern = "/**/" + pattern
	}
	return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
}
