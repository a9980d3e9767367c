package rule

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"hermes/pkg/internal/fence"
	"hermes/pkg/internal/text"
	"hermes/pkg/internal/words"
	"hermes/share"
)

const maxFaults = 10 // that are reported for one rule

// Work is what a turn has written.
type Work struct {
	Request string // which may say what language the code is in
	Answer  string
	Added   map[string]string // the new lines of each file, by its absolute path
}

// A Fault is one place in which work breaks a rule.
type Fault struct {
	Found     string // the offending text; empty if something is missing instead
	Complaint string
}

// Judge returns the faults that the rule's patterns find in w.
func (r *Rule) Judge(w Work) (faults []Fault) {
	if !r.JudgesText() {
		return nil
	}
	if len(r.Files) == 0 && len(r.Code) == 0 {
		faults = r.judge(share.Prompt("rule-in-answer"), w.Answer)
	}
	if code := r.codeIn(w); code != "" {
		faults = r.judge(share.Prompt("rule-in-code"), code)
	}
	for _, name := range slices.Sorted(maps.Keys(w.Added)) {
		if r.CoversFile(name) && strings.TrimSpace(w.Added[name]) != "" {
			faults = append(faults, r.judge(share.Prompt("rule-in-file", "path", name), w.Added[name])...)
		}
	}
	return faults[:min(len(faults), maxFaults)]
}

// codeIn returns the answer's code in the rule's languages. Failing that, code without a label
// counts if the request names one of them. Beside labelled code it is more likely to be output.
func (r *Rule) codeIn(w Work) string {
	code := fence.CodeIn(w.Answer, r.coversLanguage)
	isNamed := func(language string) bool { return language == "all" || words.Contains(w.Request, usualName(language)) }
	switch {
	case code != "" || !slices.ContainsFunc(r.Code, isNamed):
		return code
	case fence.IsBareCode(w.Answer):
		return w.Answer
	}
	return fence.CodeIn(w.Answer, func(language string) bool { return language == "" })
}

func (r *Rule) coversLanguage(language string) bool {
	return slices.ContainsFunc(r.Code, func(name string) bool { return name == "all" || usualName(name) == usualName(language) })
}

// usualName gives one name for the labels that a language has on code blocks.
func usualName(label string) string {
	label = strings.ToLower(label)
	usual := map[string]string{
		"py": "python", "python3": "python", "js": "javascript", "jsx": "javascript", "ts": "typescript", "tsx": "typescript",
		"bash": "sh", "shell": "sh", "zsh": "sh", "golang": "go", "rs": "rust", "rb": "ruby", "yml": "yaml",
		"c++": "cpp", "c#": "csharp", "cs": "csharp", "kt": "kotlin", "md": "markdown",
	}
	return cmp.Or(usual[label], label)
}

// judge returns the faults in s, which is called where in the complaints.
func (r *Rule) judge(where, s string) (faults []Fault) {
	s = strings.ReplaceAll(s, "\r\n", "\n")
	add := func(prompt string, at span, pairs ...string) {
		f := Fault{Found: s[at.start:at.end]}
		pairs = append(pairs, "where", where, "found", text.Excerpt(f.Found, 200), "line", text.Excerpt(at.line(s), 200))
		f.Complaint = share.Prompt(prompt, pairs...)
		if len(faults) < maxFaults && !slices.ContainsFunc(faults, func(old Fault) bool { return old.Complaint == f.Complaint }) {
			faults = append(faults, f)
		}
	}
	if r.each == nil {
		for _, at := range matches(r.forbid, s) {
			add("rule-forbidden", at)
		}
		if r.require != nil && !r.require.MatchString(s) {
			add("rule-missing", span{}, "pattern", r.Require)
		}
		return faults
	}
	items := r.spans(s)
	var mismatches []string
	for _, at := range items {
		item := s[at.start:at.end]
		if r.forbid != nil && r.forbid.MatchString(item) {
			add("rule-forbidden", at)
		} else if r.require != nil && !r.require.MatchString(item) && len(mismatches) < maxFaults && !slices.Contains(mismatches, item) {
			mismatches = append(mismatches, item)
		}
	}
	faults = append(faults, r.mismatched(where, mismatches)...)
	count := strconv.Itoa(len(items))
	if len(items) < r.Min {
		add("rule-too-few", span{}, "pattern", r.Each, "count", count, "limit", strconv.Itoa(r.Min))
	} else if r.Max > 0 && len(items) > r.Max {
		add("rule-too-many", span{}, "pattern", r.Each, "count", count, "limit", strconv.Itoa(r.Max))
	}
	return faults
}

// Parts returns what the rule judges in s: each thing that it picks out, or else the whole.
func (r *Rule) Parts(s string) (parts []string) {
	if r.each == nil {
		return []string{s}
	}
	for _, at := range r.spans(s) {
		parts = append(parts, s[at.start:at.end])
	}
	return parts
}

func (r *Rule) spans(s string) (parts []span) {
	if r.within == nil {
		return matches(r.each, s)
	}
	for _, passage := range matches(r.within, s) {
		for _, at := range matches(r.each, s[passage.start:passage.end]) {
			parts = append(parts, span{passage.start + at.start, passage.start + at.end})
		}
	}
	return parts
}

// mismatched returns a fault for each part that lacks what is required. They share one complaint, which lists them.
func (r *Rule) mismatched(where string, parts []string) (faults []Fault) {
	var quoted []string
	for _, part := range parts {
		quoted = append(quoted, "`"+text.Excerpt(part, 100)+"`")
	}
	complaint := share.Prompt("rule-mismatch", "where", where, "pattern", r.Require, "found", strings.Join(quoted, ", "))
	for _, part := range parts {
		faults = append(faults, Fault{Found: part, Complaint: complaint})
	}
	return faults
}
