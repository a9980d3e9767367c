// Package policy decides whether a tool call may run. It is a seat belt: it
// catches mistakes and plain attacks, but only the sandbox is a boundary.
package policy

import (
	"cmp"
	"context"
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
	// Preview, if set, returns the diff of an edit that needs approval. With an error, the user is not asked.
	Preview func(context.Context, llm.ToolCall) (string, error)
	// Instead, if set, passes on to the model what the user said in place of a yes.
	Instead func(words string)
	// Request is what the user last asked for, which the guardian judges by.
	Request string

	home  *home.Home
	run   *run.Record
	shell *shell.Shell
	start string // the folder that relative paths in rules begin at

	rights  run.Rights
	session string

	allow, ask, deny rules

	mu      sync.Mutex
	refused int
}

// New returns the policy that the settings and the run's rights add up to.
// With a nil r, the settings alone decide.
func New(h *home.Home, r *run.Record, sh *shell.Shell) (*Policy, error) {
	p := &Policy{Ask: ask.Nobody, home: h, run: r, shell: sh, start: sh.Dir()}
	if r != nil {
		p.rights, p.session = r.Rights, r.Session
	}
	var errs [3]error
	set := h.Settings.Policy
	p.allow, errs[0] = parseRules(h, slices.Concat(set.Allow, p.rights.Allow))
	p.ask, errs[1] = parseRestrictions(h, slices.Concat(set.Ask, p.rights.Ask))
	p.deny, errs[2] = parseRestrictions(h, slices.Concat(set.Deny, p.rights.Deny))
	return p, cmp.Or(errs[:]...)
}

// A verdict is what the rules say of a call.
type verdict struct {
	denied    string   // why, if nothing can approve it
	why       []string // otherwise, why it needs approval
	rules     []string // and the allow rules that would give it
	byRule    bool     // the user's own ask rule applies, which no guardian overrides
	needsUser bool     // nor does --yes
	waived    string   // the allow rule that made asking needless, for the log
}

// judge weighs each act of a call: deny rules first, then allow, then ask,
// then the built-in kinds. So an allowed command never carries a second one.
func (p *Policy) judge(tool string, acts []act) verdict {
	var v verdict
	for _, a := range acts {
		if r := p.deny.find(tool, a, loosely); r != nil {
			return verdict{denied: "the deny rule " + r.source}
		}
		if a.forbidden != "" {
			return verdict{denied: a.forbidden}
		}
		why := a.danger
		if r := p.ask.find(tool, a, loosely); r != nil {
			why = "the ask rule " + r.source
		}
		if why == "" {
			continue
		}
		if r := p.allow.find(tool, a, strictly); r != nil {
			v.waived = "the allow rule " + r.source
			continue
		}
		v.byRule = v.byRule || why != a.danger || a.needsUser
		v.needsUser = v.needsUser || a.needsUser
		if !slices.Contains(v.why, why) {
			v.why = append(v.why, why)
		}
		if r := ruleFor(tool, a); !slices.Contains(v.rules, r) {
			v.rules = append(v.rules, r)
		}
	}
	return v
}

// A decision is whether a call may run, and why.
type decision struct {
	action string // one of the constants below
	why    string
	hint   string // for a refusal: how the user could allow the call
	err    error  // for one that is declined: what the model is told
}

const (
	allow   = "allow"
	refuse  = "refuse"
	decline = "decline" // the user said no in person, so the run has not failed
)

// Before implements agent.Guard.
func (p *Policy) Before(ctx context.Context, call llm.ToolCall) error {
	subject, acts := p.acts(ctx, call)
	d := p.decide(ctx, call, subject, p.judge(call.Name, acts))
	if d.action != allow && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if d.action == allow {
		event := hookEvent{Event: "before_tool", Tool: call.Name, Arguments: call.Arguments}
		if veto := p.hooks(ctx, p.home.Settings.Hooks.BeforeTool, event); veto != "" {
			d = decision{action: refuse, why: veto}
		}
	}
	if err := p.enforce(call, subject, d); err != nil {
		return err
	}
	return p.noteEffects(acts)
}

// getenv returns a variable as the next command will have it. A secret's value is not given.
func (p *Policy) getenv(name string) string { return p.home.Redact(p.shell.Getenv(name)) }

// decide goes by the rules, then by --yes, then by the guardian, and asks the user last.
func (p *Policy) decide(ctx context.Context, call llm.ToolCall, subject string, v verdict) decision {
	why := strings.Join(v.why, ", ")
	switch {
	case v.denied != "":
		return decision{action: refuse, why: v.denied}
	case why == "":
		return decision{action: allow, why: cmp.Or(v.waived, "nothing in it needs approval")}
	case p.rights.Yes && !v.needsUser:
		return decision{action: allow, why: why + ", approved by --yes"}
	}
	var flags []string
	for _, r := range v.rules {
		flags = append(flags, "--allow "+shell.Quote(r))
	}
	hint := "; to allow it, add " + strings.Join(flags, " ")
	if p.Guardian != nil && !v.byRule {
		switch allowed, sure, err := p.consultGuardian(ctx, call, why); {
		case err != nil:
			return decision{action: refuse, why: fmt.Sprintf("%s, and the guardian failed: %v", why, err), hint: hint}
		case allowed:
			return decision{action: allow, why: why + ", approved by the guardian"}
		case sure:
			return decision{action: refuse, why: why + ", and the guardian said no", hint: hint}
		}
	}
	return p.askUser(ctx, call, subject, v, hint)
}

// enforce logs d, and returns what the model is told if the call may not go on.
// A refusal is also shown to the user, and counted for the exit code.
func (p *Policy) enforce(call llm.ToolCall, subject string, d decision) error {
	p.home.Log.Info().Str("tool", call.Name).Str("call_id", call.ID).Str("action", d.action).Str("why", d.why).Msg("policy")
	switch d.action {
	case allow:
		return nil
	case decline:
		return d.err
	}
	p.NoteRefusal()
	p.home.Warnf("refused %s: %s (%s)%s", call.Name, text.Excerpt(p.home.Redact(subject), 200), d.why, d.hint)
	return fmt.Errorf("refused: %s. Do not try another way to the same end; tell the user what was left undone", d.why)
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

// ResetRefusals starts the count anew, for the next turn of a long session.
func (p *Policy) ResetRefusals() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refused = 0
}

// Denies returns the part of a call, such as one command of a shell line, that one
// of the given deny rules matches, or "". The policy's own rules play no part.
func (p *Policy) Denies(ctx context.Context, call llm.ToolCall, sources []string) (string, error) {
	if len(sources) == 0 {
		return "", nil
	}
	deny, err := parseRestrictions(p.home, sources)
	if err != nil {
		return "", err
	}
	_, acts := p.acts(ctx, call)
	for _, a := range acts {
		if deny.find(call.Name, a, loosely) != nil {
			return cmp.Or(a.subject(), call.Name), nil
		}
	}
	return "", nil
}
