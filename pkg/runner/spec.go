package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"hermes/pkg/agent"
	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/run"
	"hermes/pkg/session"
	"hermes/pkg/tool"
)

const maxNameLength = 200

// Validate reports what is wrong with a spec, or what a run below parent may
// not ask for. Open calls it too; call it first to fail before waiting for input.
func Validate(h *home.Home, parent *run.Record, spec run.Spec) error {
	sources := []string{"", session.SourceCron, session.SourceDelegate, session.SourceLearn, session.SourceRelay}
	switch {
	case !slices.Contains(sources, spec.Source):
		return exit.Usage.Errorf("--source must be one of %s", strings.Join(sources[1:], ", "))
	case !slices.Contains([]run.Access{"", run.Off, run.Read, run.Write}, spec.Memory):
		return exit.Usage.Errorf("--memory must be off, read or write")
	case negative(spec.MaxTurns), negative(spec.MaxTokens), negative(spec.MaxCost), negative(spec.Timeout):
		return exit.Usage.Errorf("a cap cannot be negative; 0 means no cap")
	case spec.Continue && spec.Resume != "", spec.Name != "" && (spec.Continue || spec.Resume != ""):
		return exit.Usage.Errorf("give only one of --continue, --resume and --name")
	case spec.Code && spec.Schema != "":
		return exit.Usage.Errorf("--code and --schema both say what is printed; give one of them")
	case h.Redact(spec.Name) != spec.Name:
		return exit.Usage.Errorf("--name holds the value of a secret, and names are logged")
	case len(spec.Name) > maxNameLength:
		return exit.Usage.Errorf("--name is longer than the limit of %d bytes", maxNameLength)
	}
	if flag := wideningFlag(spec); flag != "" && parent != nil {
		return parent.UserOnly(flag)
	}
	_, err := toolsOf(h, spec)
	return err
}

func checkOwnTools(tools []agent.Tool) error {
	for _, t := range tools {
		var schema map[string]any
		if t.Name == "" || t.Run == nil || json.Unmarshal(t.Parameters, &schema) != nil || schema == nil {
			return fmt.Errorf(`the tool %q needs a Name, a Run function, and a JSON Schema such as {"type":"object"} as Parameters`, t.Name)
		}
	}
	return nil
}

func negative[T ~int | ~int64 | ~float64](limit *T) bool {
	return limit != nil && (*limit < 0 || math.IsNaN(float64(*limit)))
}

// wideningFlag names a part of spec that gives a run more rights, or returns "".
func wideningFlag(spec run.Spec) string {
	switch {
	case spec.Yes:
		return "--yes"
	case len(spec.Allow) > 0:
		return "--allow"
	case len(spec.PassEnv) > 0:
		return "--pass-env"
	case spec.Backend != "":
		return "--backend"
	case spec.NoRules:
		return "--no-rules"
	}
	return ""
}

// toolsOf returns the tools that spec selects, with families spelled out, or nil for all.
func toolsOf(h *home.Home, spec run.Spec) ([]string, error) {
	if spec.Tools == nil {
		return nil, nil
	}
	return tool.Parse(h, strings.Join(spec.Tools, ","))
}

// capOr returns the cap in a spec if there is one, else the setting.
func capOr[T any](given *T, setting T) T {
	if given != nil {
		return *given
	}
	return setting
}

// wantedRecord returns the run that the spec and the settings ask for.
func (s *Session) wantedRecord() (run.Record, error) {
	spec, set := s.spec, s.home.Settings
	tools, err := toolsOf(s.home, spec)
	r := run.Record{
		Source: cmp.Or(spec.Source, session.SourceCLI),
		Job:    spec.Job,
		Budget: run.Budget{Tokens: capOr(spec.MaxTokens, set.Limits.Tokens), Cost: capOr(spec.MaxCost, set.Limits.Cost)},
		Rights: run.Rights{
			Tools: tools, Memory: cmp.Or(spec.Memory, run.Write),
			Allow: spec.Allow, Ask: spec.Ask, Deny: spec.Deny, Yes: spec.Yes, NoRules: spec.NoRules,
			Backend: cmp.Or(spec.Backend, set.Terminal.Backend), ReadOnly: spec.ReadOnly,
			NoNetwork: spec.NoNetwork || !set.Terminal.Network,
		},
	}
	if s.opts.Parent != nil && spec.Source == "" {
		r.Source = session.SourceDelegate
	}
	if r.Source == session.SourceLearn {
		r.Author = run.Review
	}
	if spec.Sandbox || set.Terminal.Sandbox || r.Rights.ReadOnly || r.Rights.NoNetwork {
		r.Rights.Sandbox = spec.Dir
	}
	return r, err
}

// WithTimeCap returns a context that ends at the spec's time cap, counted from
// now, or when parent's time is up. Each turn has such a cap by itself; use this
// to count the time before a turn as well.
func WithTimeCap(ctx context.Context, h *home.Home, parent *run.Record, spec run.Spec) (context.Context, context.CancelFunc) {
	limit := capOr(spec.Timeout, h.Settings.Limits.Time.Duration)
	capped := limit > 0
	for _, r := range parent.Lineage() {
		if left := time.Until(r.Budget.Deadline); !r.Budget.Deadline.IsZero() && (!capped || left < limit) {
			limit, capped = max(left, 0), true
		}
	}
	if !capped {
		return ctx, func() {}
	}
	cause := exit.Limit.Errorf("stopped at the time cap of %v; raise it with --timeout", limit.Round(100*time.Millisecond))
	return context.WithTimeoutCause(ctx, limit, cause)
}
