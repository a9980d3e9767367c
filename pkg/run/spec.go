package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Spec says how to run the agent. Each field is the flag of the same name in
// hermes-run(1). The zero value is a new conversation with the user's settings.
type Spec struct {
	Dir string // the working folder; empty for this process's

	// The conversation.
	Continue  bool
	Resume    string
	Name      string
	NoSession bool
	NoLearn   bool
	Source    string
	Job       string

	// The work.
	Model     string
	Effort    string
	Plan      bool
	Role      string // --as
	Skills    []string
	Arguments string   // of the skills; empty for the words of the message
	Tools     []string // tools and families; nil means all, and empty means none
	Memory    Access
	Recall    bool
	Untrusted bool
	Check     string
	NoRules   bool
	Schema    string // the path of a JSON Schema, from Dir; or its text, or a list of fields
	Code      bool
	DryRun    bool

	// The caps. Nil means the setting, and zero means no cap.
	MaxTurns  *int
	MaxTokens *int
	MaxCost   *float64
	Timeout   *time.Duration // of each turn

	// What is permitted.
	Allow     []string
	Ask       []string
	Deny      []string
	Yes       bool
	PassEnv   []string
	Sandbox   bool
	ReadOnly  bool
	NoNetwork bool
	Backend   string
}

// flags returns the command line that makes hermes-run follow s.
func (s Spec) flags() []string {
	flags := slices.Concat(
		flag("continue", s.Continue), flag("resume", s.Resume), flag("name", s.Name),
		flag("no-session", s.NoSession), flag("no-learn", s.NoLearn), flag("source", s.Source), flag("job", s.Job),

		flag("model", s.Model), flag("effort", s.Effort), flag("plan", s.Plan),
		flag("as", s.Role), flag("skill", s.Skills...), flag("arguments", s.Arguments),
		flag("memory", s.Memory), flag("recall", s.Recall), flag("untrusted", s.Untrusted),
		flag("check", s.Check), flag("no-rules", s.NoRules), flag("schema", s.Schema), flag("code", s.Code), flag("dry-run", s.DryRun),

		capFlag("max-turns", s.MaxTurns), capFlag("max-tokens", s.MaxTokens),
		capFlag("max-cost", s.MaxCost), capFlag("timeout", s.Timeout),

		flag("allow", s.Allow...), flag("ask", s.Ask...), flag("deny", s.Deny...), flag("yes", s.Yes),
		flag("pass-env", s.PassEnv...), flag("sandbox", s.Sandbox), flag("read-only", s.ReadOnly),
		flag("no-network", s.NoNetwork), flag("backend", s.Backend),
	)
	if s.Tools != nil {
		flags = append(flags, "--tools="+cmp.Or(strings.Join(s.Tools, ","), "none"))
	}
	return flags
}

// flag returns the named flag once for each value that is not zero.
func flag[T comparable](name string, values ...T) (flags []string) {
	var zero T
	for _, v := range values {
		if v != zero {
			flags = append(flags, fmt.Sprintf("--%s=%v", name, v))
		}
	}
	return flags
}

// capFlag is flag for a cap, whose zero has a meaning.
func capFlag[T any](name string, value *T) []string {
	if value == nil {
		return nil
	}
	return []string{fmt.Sprintf("--%s=%v", name, *value)}
}
