// Package policy decides whether a tool call may run. It is a seat belt: it
// catches mistakes and plain attacks, but only the sandbox is a boundary.
package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/text"
	"hermes/pkg/llm"
	"hermes/pkg/run"
	"hermes/pkg/run/ask"
	"hermes/pkg/shell"
)

// A Policy guards the tool calls of one run.
type Policy struct {
	// Ask reaches the user.
	Ask ask.Func
	// Guardian, if set, sends a request to the model that judges what no rule settles.
	Guardian func(context.Context, llm.Request) (*llm.Reply, error)
	// Request is what the user last asked for, which the guardian judges by.
	Request string

	home  *home.Home
	run   *run.Record
	shell *shell.Shell
	start string // the folder that relative paths in rules begin at

	allow, ask, deny rules

	mu      sync.Mutex
	refused int
}

// New returns the policy that the settings and the run's rights add up to.
func New(h *home.Home, r *run.Record, sh *shell.Shell) (*Policy, error) {
	p := &Policy{Ask: ask.Nobody, home: h, run: r, shell: sh, start: sh.Dir()}
	var errs [3]error
	set := h.Settings.Policy
	p.allow, errs[0] = parseRules(h, slices.Concat(set.Allow, r.Rights.Allow))
	p.ask, errs[1] = parseRules(h, slices.Concat(set.Ask, r.Rights.Ask))
	p.deny, errs[2] = parseRules(h, slices.Concat(set.Deny, r.Rights.Deny))
	return p, cmp.Or(errs[:]...)
}

// A verdict is what the rules say of a call.
type verdict struct {
	denied string   // why, if nothing can approve it
	why    []string // otherwise, why it needs approval
	rules  []string // and the allow rules that would give it
	byRule bool     // the user's own ask rule applies, which no guardian overrides
}

// judge weighs each act of a call: deny rules first, then allow, then ask,
// then the built-in kinds. So an allowed command never carries a second one.
func (p *Policy) judge(tool string, acts []act) verdict {
	var v verdict
	for _, a := range acts {
		if r := p.deny.find(tool, a, loosely); r != nil {
			return verdict{denied: "the deny rule " + r.source}
		}
		if a.never != "" {
			return verdict{denied: a.never}
		}
		why := a.danger
		if r := p.ask.find(tool, a, loosely); r != nil {
			why = "the ask rule " + r.source
		}
		if why == "" || p.allow.find(tool, a, strictly) != nil {
			continue
		}
		v.byRule = v.byRule || why != a.danger
		if !slices.Contains(v.why, why) {
			v.why = append(v.why, why)
		}
		if r := ruleFor(tool, a); !slices.Contains(v.rules, r) {
			v.rules = append(v.rules, r)
		}
	}
	return v
}

// Before implements agent.Guard.
func (p *Policy) Before(ctx context.Context, call llm.ToolCall) error {
	subject, acts := p.acts(ctx, call)
	v := p.judge(call.Name, acts)
	if v.denied != "" {
		return p.refuse(call, subject, v.denied, "")
	}
	if len(v.why) > 0 && !p.run.Rights.Yes {
		if err := p.approve(ctx, call, subject, v); err != nil {
			return err
		}
	}
	if why := p.hooks(ctx, p.home.Settings.Hooks.BeforeTool, hookEvent{Event: "before_tool", Tool: call.Name, Arguments: call.Arguments}); why != "" {
		return p.refuse(call, subject, why, "")
	}
	return nil
}

func (p *Policy) approve(ctx context.Context, call llm.ToolCall, subject string, v verdict) error {
	why := strings.Join(v.why, ", ")
	var flags []string
	for _, r := range v.rules {
		flags = append(flags, "--allow "+shell.Quote(r))
	}
	wayOut := "; to allow it, add " + strings.Join(flags, " ")
	if p.Guardian != nil && !v.byRule {
		switch allowed, sure, err := p.consultGuardian(ctx, call, why); {
		case err != nil:
			return p.refuse(call, subject, fmt.Sprintf("%s, and the guardian failed: %v", why, err), wayOut)
		case allowed:
			return nil
		case sure:
			return p.refuse(call, subject, why+", and the guardian said no", wayOut)
		}
	}
	answer, err := p.Ask(ctx, ask.Question{Text: fmt.Sprintf("%s needs approval (%s)", call.Name, why), Detail: p.home.Redact(subject), Rules: v.rules})
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return p.refuse(call, subject, why+", and nobody is there to approve it", wayOut)
	case answer != ask.Once && answer != ask.Session && answer != ask.Always:
		return errors.New("the user said no; do not try another way to the same end")
	}
	return nil
}

// refuse tells the user and the model, and remembers it for the exit code.
func (p *Policy) refuse(call llm.ToolCall, subject, why, wayOut string) error {
	p.NoteRefusal()
	p.home.Warnf("refused %s: %s (%s)%s", call.Name, text.Excerpt(p.home.Redact(subject), 200), why, wayOut)
	return fmt.Errorf("refused: %s. Do not try another way to the same end; tell the user what was left undone", why)
}

// Refusals returns an error if any call was refused other than by the user in person.
func (p *Policy) Refusals() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refused == 0 {
		return nil
	}
	return exit.Refused.Errorf("the work may be incomplete: policy refused %d of the tool calls", p.refused)
}

// NoteRefusal counts a refused call, which may be that of a command the run started.
func (p *Policy) NoteRefusal() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refused++
}
