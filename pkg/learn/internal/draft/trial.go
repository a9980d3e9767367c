package draft

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"hermes/pkg/internal/rule"
	"hermes/pkg/internal/words"
	"hermes/pkg/llm"
	"hermes/share"
)

// test returns a Failure unless r catches bad work, and lets good work and unrelated work pass.
// A rule's command is never run here: that waits for the user's approval.
func (d *Drafter) test(ctx context.Context, r *rule.Rule, p proposal) error {
	if r.Check != "" && !r.JudgesText() && len(r.Deny) == 0 {
		return nil
	}
	caught := len(d.faults(ctx, r, sample(r, p.Bad))) > 0
	for _, t := range slices.Concat(d.Past, plainTurns()) {
		if !r.Applies(t.Request, t.Dir) {
			continue
		}
		faults := d.faults(ctx, r, t)
		switch {
		case len(faults) == 0:
		case t.Corrected:
			caught = true
		case t.Accepted:
			return Failure(share.Prompt("rule-draft-accepted"))
		case !p.Always && !isRelated(r, p.Bad, t, faults):
			return Failure(share.Prompt("rule-draft-broad"))
		}
	}
	if !caught {
		return Failure(share.Prompt("rule-draft-misses"))
	}
	if r.Require != "" && len(r.Parts(p.Good)) == 0 { // it would teach the model to hide the thing
		return Failure(share.Prompt("rule-draft-empty"))
	}
	good := []string{p.Good}
	if len(r.Code) > 0 && r.Each != "" && r.Min == 0 { // real code is nested, though samples seldom are
		good = append(good, "    "+strings.ReplaceAll(p.Good, "\n", "\n    "))
	}
	for _, s := range good {
		if faults := d.faults(ctx, r, sample(r, s)); len(faults) > 0 {
			return Failure(share.Prompt("rule-draft-strict", "fault", faults[0].Complaint))
		}
	}
	return nil
}

// isRelated reports whether the lesson has a bearing on a turn in which its rule found faults. Work
// from before a lesson may well break it, but then it looks like the counter-example, or was asked for in like words.
func isRelated(r *rule.Rule, bad string, t Turn, faults []rule.Fault) bool {
	if len(r.Code)+len(r.Files) > 0 || words.ShareKeyword(t.Request, r.Text) {
		return true
	}
	return slices.ContainsFunc(faults, func(f rule.Fault) bool {
		found := strings.TrimSpace(f.Found)
		return found != "" && (strings.Contains(bad, found) || words.ShareKeyword(found, r.Text))
	})
}

func (d *Drafter) faults(ctx context.Context, r *rule.Rule, t Turn) []rule.Fault {
	faults := r.Judge(t.Work)
	for _, call := range t.Calls {
		if denied, _ := d.Policy.Denies(ctx, call, r.Deny); denied != "" { // rule.New has checked the rules
			faults = append(faults, rule.Fault{Found: denied, Complaint: denied})
		}
	}
	return faults
}

// sample returns a turn that has written s wherever r looks.
func sample(r *rule.Rule, s string) Turn {
	t := Turn{Work: rule.Work{Answer: s}}
	switch {
	case len(r.Code) > 0:
		t.Answer = "```" + r.Code[0] + "\n" + s + "\n```"
	case len(r.Files) > 0:
		t.Added = map[string]string{"/" + strings.ReplaceAll(r.Files[0], "*", "x"): s}
	}
	arguments, _ := json.Marshal(map[string]string{"command": s})
	t.Calls = []llm.ToolCall{{Name: "terminal", Arguments: arguments}}
	return t
}
