// Package lesson takes what a model says should be learned, checks it against
// the evidence, decides what to do with it, and commits it through the journal.
package lesson

import (
	"cmp"
	"encoding/json"
	"strings"

	"hermes/pkg/internal/rule"
	"hermes/pkg/llm"
	"hermes/pkg/memory"
	"hermes/pkg/skill"
)

// A Kind says where a lesson came from.
type Kind string

// The kinds.
const (
	Statement Kind = "statement" // the user said it
	Finding   Kind = "finding"   // the work showed it
	Procedure Kind = "skill"     // the work showed how to do something
	Tidying   Kind = "tidying"   // consolidation merged, removed or noticed it
	Enforced  Kind = "rule"      // a fact in memory can be checked
)

// A Scope says where a lesson holds.
type Scope string

// The scopes.
const (
	User    Scope = "user"
	Project Scope = "project"
	Machine Scope = "machine"
	Tone    Scope = "tone"
)

var targets = map[Scope]memory.Target{User: memory.User, Project: memory.Project, Machine: memory.General, Tone: memory.Tone}

// ScopeOf returns the scope whose lessons are kept in t, or "".
func ScopeOf(t memory.Target) Scope {
	for scope, target := range targets {
		if target == t {
			return scope
		}
	}
	return ""
}

func (s Scope) isPersonal() bool { return s == User || s == Tone }

// A Lesson is something that might be learned. It has changed nothing yet.
type Lesson struct {
	Kind     Kind
	Scope    Scope
	Text     string      // empty if it only removes
	Quote    string      // the words of the evidence that it rests on
	Replaces []string    // facts that it makes wrong or needless
	Skill    *skill.Edit // of a Procedure, in place of Text
	Rule     *rule.Rule  // of the kind Enforced; nil if no draft passed its tests
	Reason   string      // for the journal

	// Reasons not to apply it, from its extractor or from the checks.
	Doubt     string // makes it a proposal
	Objection string // drops it
}

// summary returns the lesson's text, or for a skill what is done to which.
func (l Lesson) summary() string {
	if l.Skill != nil {
		return l.Skill.Action + " " + l.Skill.Name
	}
	return l.Text
}

// wording returns all that the lesson would teach.
func (l Lesson) wording() string {
	if e := l.Skill; e != nil {
		return e.Description + "\n" + e.Content + "\n" + e.FileContent + "\n" + *cmp.Or(e.New, new(""))
	}
	return l.Text
}

// asCall returns the call with which the agent would make the same change, so
// that the user's policy and hooks apply to lessons too.
func (l Lesson) asCall() llm.ToolCall {
	if l.Skill != nil {
		args, _ := json.Marshal(l.Skill)
		return llm.ToolCall{Name: "skill_manage", Arguments: args}
	}
	fields := map[string]any{"action": memory.Add, "target": targets[l.Scope], "content": l.Text}
	if len(l.Replaces) > 0 {
		fields["action"] = memory.Replace
		fields["old_text"] = strings.Join(l.Replaces, "\n")
	}
	if l.Text == "" {
		fields["action"] = memory.Remove
	}
	args, _ := json.Marshal(fields)
	return llm.ToolCall{Name: "memory", Arguments: args}
}
