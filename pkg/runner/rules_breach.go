package runner

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"hermes/pkg/agent"
	"hermes/pkg/internal/rule"
	"hermes/pkg/internal/text"
	"hermes/pkg/internal/words"
	"hermes/pkg/journal"
	"hermes/pkg/llm"
	"hermes/pkg/memory"
	"hermes/pkg/run"
	"hermes/pkg/session"
	"hermes/share"
)

// maxOverrides is how many requests in a row may override a learned rule before it is retired.
const maxOverrides = 3

// A breach is a rule that has found a fault in this turn.
type breach struct {
	*rule.Rule
	source  rule.Source
	faults  []rule.Fault // the latest
	told    int          // how often the model has been told
	judged  bool         // a model has been asked whether the request overrides the rule
	outcome rule.Outcome // empty if the rule is dormant
}

func (b *breach) isBinding() bool  { return b.source != rule.Learned }
func (b *breach) isSetAside() bool { return b.outcome != rule.Corrected }

func (b *breach) complaint() string {
	var lines []string
	for _, f := range b.faults {
		lines = append(lines, "- "+f.Complaint)
	}
	lines = slices.Compact(lines)
	good, bad := strings.TrimRight(b.Example, "\n"), strings.TrimRight(b.Counterexample, "\n")
	if good != "" && bad != "" {
		lines = append(lines, share.Prompt("rule-examples", "counterexample", bad, "example", good))
	} else if good != "" {
		lines = append(lines, share.Prompt("rule-example", "example", good))
	}
	return share.Prompt("rule-breach", "rule", b.Words(), "faults", strings.Join(lines, "\n"))
}

// note records that r has found faults, and settles whether it is to be set aside for this turn.
func (e *enforcer) note(ctx context.Context, r *rule.Rule, faults []rule.Fault) *breach {
	i := slices.IndexFunc(e.breaches, func(b *breach) bool { return b.Rule == r })
	if i < 0 {
		i = len(e.breaches)
		e.breaches = append(e.breaches, e.newBreach(ctx, r))
	}
	b := e.breaches[i]
	b.faults = faults
	if b.isSetAside() {
		return b
	}
	if e.isOverridden(ctx, b) {
		b.outcome = rule.Overridden
		e.updates.Notice("your request overrides the rule " + r.Name)
	} else {
		e.updates.Notice("rule broken: " + text.Excerpt(r.Words(), 100))
	}
	return b
}

// newBreach looks up the rule's source only now, so that a rule that finds nothing costs nothing.
func (e *enforcer) newBreach(ctx context.Context, r *rule.Rule) *breach {
	source, _, err := r.Origin(e.home)
	if err != nil {
		e.home.Warnf("the rule %s counts as your own, since the journal cannot be read: %v", r.Name, err)
	}
	b := &breach{Rule: r, source: source, outcome: rule.Corrected}
	if source == rule.Learned {
		// It lasts only as long as its lesson, which the user may have deleted in an editor.
		facts, _ := memory.Open(e.home, e.record, e.spec.Dir).Facts() // a run without memory has none
		if !r.Enforces(facts) || e.hasException(ctx, r, facts) {
			b.outcome = ""
		}
	}
	return b
}

// hasException reports whether what is known of this project goes against a rule that was learned for all.
func (e *enforcer) hasException(ctx context.Context, r *rule.Rule, facts []memory.Fact) bool {
	var related []string
	for _, f := range facts {
		if r.Project == "" && f.Target == memory.Project && words.ShareKeyword(f.Text, r.Text) {
			related = append(related, f.Text)
		}
	}
	return related != nil && e.goesAgainst(ctx, r, strings.Join(related, "\n"))
}

// isOverridden reports whether the request plainly asks for what breaks the rule. To judge that costs a
// request, which is made once: when the model insists, or at once if the request names what was found.
func (e *enforcer) isOverridden(ctx context.Context, b *breach) bool {
	if e.isDelegate() || e.spec.Untrusted { // those words are not the user's
		return false
	}
	isNamed := func(f rule.Fault) bool { return words.Contains(e.request, f.Found) }
	if b.judged || b.told == 0 && !slices.ContainsFunc(b.faults, isNamed) {
		return false
	}
	b.judged = true
	return e.goesAgainst(ctx, b.Rule, e.request)
}

// goesAgainst has the model judge whether a request asks for what r forbids. It must quote the words that do.
func (e *enforcer) goesAgainst(ctx context.Context, r *rule.Rule, request string) bool {
	question := share.Prompt("rule-override-case", "rule", r.Words(), "request", text.Abridge(request, 8000))
	reply, err := e.agent.Budget.Complete(ctx, e.model, llm.Request{
		System:   share.Prompt("rule-override"),
		Messages: []llm.Message{{Role: llm.User, Content: e.home.Redact(question)}},
		Schema:   json.RawMessage(overrideSchema),
	})
	var answer struct{ Quote, Verdict string }
	if err != nil || json.Unmarshal([]byte(agent.Unfence(reply.Message.Content)), &answer) != nil {
		return false
	}
	return answer.Verdict == "overrides" && words.Contains(request, answer.Quote)
}

const overrideSchema = `{"type":"object","required":["quote","verdict"],"additionalProperties":false,
"properties":{"quote":{"type":"string"},"verdict":{"type":"string","enum":["silent","agrees","overrides"]}}}`

// settle logs and counts what has come of each breach.
func (e *enforcer) settle() {
	for _, b := range e.breaches {
		if b.outcome == "" {
			continue
		}
		e.home.Log.Info().Str("rule", b.Name).Str("source", string(b.source)).Str("outcome", string(b.outcome)).Msg("rule")
		err := e.agent.Log(session.Event{
			Type: session.TypeRule, Time: e.home.Now().UTC(), ID: b.Name, Reason: string(b.outcome), Text: e.home.Redact(b.faults[0].Complaint),
		})
		tally, countErr := b.Count(e.home, b.outcome)
		if tally.Streak == maxOverrides && b.source != rule.Written && !e.private() {
			err = errors.Join(err, e.retire(b))
		}
		if err := errors.Join(err, countErr); err != nil {
			e.home.Warnf("the record of the rule %s is incomplete: %v", b.Name, err)
		}
	}
}

func (e *enforcer) retire(b *breach) error {
	curator, err := run.Start(e.home, nil, run.Record{Session: e.ID(), Source: session.SourceLearn, Author: run.Curator})
	if err != nil {
		return err
	}
	defer curator.End()
	change, err := b.Retire(journal.New(e.home, curator), b.source, "your requests keep overriding it")
	if held, isHeld := errors.AsType[*journal.HeldError](err); isHeld {
		e.home.Warnf("your requests keep overriding the rule %s; to retire it, run hermes-learn accept %s", b.Name, held.Proposal.ID)
		return nil
	}
	if change != nil {
		e.home.Warnf("your requests keep overriding the learned rule %s, so it is retired; to keep it, run hermes-learn undo %s", b.Name, change.ID)
	}
	return err
}
