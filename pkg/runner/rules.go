package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hermes/pkg/agent"
	"hermes/pkg/exit"
	"hermes/pkg/internal/fence"
	"hermes/pkg/internal/rule"
	"hermes/pkg/internal/text"
	"hermes/pkg/llm"
	"hermes/pkg/session"
	"hermes/share"
)

const (
	// maxCorrections is how often the model is told of the same rule in one turn.
	maxCorrections = 3
	// spareReplies must be left under --max-turns for a learned rule to hold up a call.
	spareReplies = 5
)

// loadRules reads the rules anew, so that an edit holds from the next turn on.
func (s *Session) loadRules() (err error) {
	if s.record.Rights.NoRules {
		return nil
	}
	s.rules, err = rule.Load(s.home)
	if err != nil {
		return exit.Usage.Errorf("%w\nmend or delete the rule, or skip all rules with --no-rules", err)
	}
	return nil
}

// An enforcer holds one turn to the rules that apply to it.
type enforcer struct {
	*Session
	request  string // the user's words, with what they have said since
	breaches []*breach
	changes  int // calls that have run, and may have changed something
}

// turnUnderRules is the agent's Turn, with the rules enforced.
func (s *Session) turnUnderRules(ctx context.Context, m llm.Message, request string) (string, error) {
	s.enforcer = &enforcer{Session: s, request: request}
	answer, err := s.agent.Turn(ctx, m)
	if err == nil && len(s.rules) > 0 && !s.spec.Plan && !s.isDelegate() { // a delegate's work is judged with its parent's
		answer, err = s.enforcer.correct(ctx, answer)
	}
	s.enforcer.settle()
	return answer, err
}

// isDelegate reports whether another agent wrote the request, and will read the answer.
func (s *Session) isDelegate() bool {
	return s.record.Source == session.SourceDelegate || s.log.header.IsDelegated()
}

// inForce returns the rules that apply to the request, and have not been set aside in this turn.
func (e *enforcer) inForce() []*rule.Rule {
	return slices.DeleteFunc(slices.Clone(e.rules), func(r *rule.Rule) bool {
		isSetAside := func(b *breach) bool { return b.Rule == r && b.isSetAside() }
		return !r.Applies(e.request, e.spec.Dir) || slices.ContainsFunc(e.breaches, isSetAside)
	})
}

// correct sends the work back to the model until it breaks no rule, or the corrections are used up.
func (e *enforcer) correct(ctx context.Context, answer string) (string, error) {
	var best attempt
	for {
		open, err := e.judgeWork(ctx, answer)
		if err != nil || len(open) == 0 {
			return answer, err
		}
		best = best.orBetter(attempt{answer: answer, faults: countFaults(open), changes: e.changes})
		if slices.ContainsFunc(open, func(b *breach) bool { return b.told == maxCorrections }) {
			return best.answer, e.giveUp(open...)
		}
		changes, hadRefusals := e.changes, e.policy.Refusals() != nil
		corrected, err := e.agent.Correct(ctx, tell(open))
		onlyLearned := !slices.ContainsFunc(open, (*breach).isBinding)
		if onlyLearned && !hadRefusals { // the work was done without the refused call
			e.policy.ResetRefusals()
		}
		switch unchanged := e.changes == changes; {
		case err != nil && onlyLearned && unchanged && !errors.Is(ctx.Err(), context.Canceled):
			return best.answer, e.giveUp(open...) // which is as good as it would be without rules
		case err != nil:
			for _, b := range open {
				b.outcome = rule.Broken
			}
			return corrected, err
		case unchanged:
			answer = keepingCode(open, answer, corrected)
		default:
			answer = corrected
		}
	}
}

// An attempt is an answer that breaks some rule.
type attempt struct {
	answer  string
	faults  int
	changes int // that the turn had made by then
}

// orBetter keeps the earlier answer unless the next has fewer faults, since a correction that fails
// often spoils something else. After more changes to files, only the next one tells the truth.
func (a attempt) orBetter(next attempt) attempt {
	if a.faults == 0 || next.faults < a.faults || next.changes != a.changes {
		return next
	}
	return a
}

func countFaults(open []*breach) (n int) {
	for _, b := range open {
		n += len(b.faults)
	}
	return n
}

// tell returns the message that sends the work back, and counts it against each breach.
func tell(open []*breach) string {
	var complaints []string
	for _, b := range open {
		b.told++
		complaints = append(complaints, b.complaint())
	}
	message := share.Prompt("rule-correct", "breaches", strings.Join(complaints, "\n\n"))
	if slices.ContainsFunc(open, func(b *breach) bool { return !b.judged }) {
		message += " " + share.Prompt("rule-may-insist")
	}
	return message
}

// keepingCode returns the correction, unless it would pass a rule about code by having no code block.
// Code without its fence gets one, so that it is judged. A mere apology leaves the earlier answer in place.
func keepingCode(open []*breach, answer, corrected string) string {
	i := slices.IndexFunc(open, func(b *breach) bool { return len(b.Code) > 0 })
	code := fence.Code(answer)
	if i < 0 || code == answer || fence.Code(corrected) != corrected {
		return corrected
	}
	earlier := strings.Split(code, "\n")
	isCode := func(line string) bool { return strings.TrimSpace(line) != "" && slices.Contains(earlier, line) }
	if !slices.ContainsFunc(strings.Split(corrected, "\n"), isCode) {
		return answer
	}
	return fenced(trimAnswer(corrected), open[i].Code[0])
}

// fenced makes a block of code that is in one of a rule's languages.
func fenced(code, language string) string {
	return "```" + strings.TrimPrefix(language, "all") + "\n" + code + "\n```"
}

// giveUp returns the error for the binding rules among those that are still broken, and warns of the others.
func (e *enforcer) giveUp(open ...*breach) (err error) {
	for _, b := range open {
		b.outcome = rule.Broken
		what := fmt.Sprintf("rule %s is still broken: %s (%s)", b.Name, text.Excerpt(b.Words(), 200), text.Excerpt(b.faults[0].Complaint, 300))
		if b.isBinding() {
			err = errors.Join(err, exit.CheckFailed.Errorf("the %s", what))
		} else {
			e.home.Warnf("the learned %s", what)
		}
	}
	return err
}

// A ruleGuard stops the calls that a rule denies.
type ruleGuard struct {
	agent.Guard
	session *Session
}

func (g ruleGuard) Before(ctx context.Context, call llm.ToolCall) error {
	e := g.session.enforcer
	if err := e.judgeCall(ctx, call); err != nil {
		return err
	}
	if err := g.Guard.Before(ctx, call); err != nil {
		return err
	}
	if g.session.mayChange(call) && call.Name != "report_failure" {
		e.changes++
	}
	return nil
}

func (e *enforcer) judgeCall(ctx context.Context, call llm.ToolCall) error {
	for _, r := range e.inForce() {
		denied, err := e.policy.Denies(ctx, call, r.Deny)
		if err != nil {
			return err
		}
		if denied == "" {
			continue
		}
		b := e.note(ctx, r, []rule.Fault{{Found: denied, Complaint: denied}})
		switch {
		case b.isSetAside():
		case b.told < maxCorrections && (b.isBinding() || e.agent.HasRepliesLeft(spareReplies)):
			b.told++
			return errors.New(share.Prompt("rule-refused", "rule", r.Words()))
		case b.isBinding():
			return turnEnder{e.giveUp(b)}
		default:
			_ = e.giveUp(b) // which only warns, and lets the call run
		}
	}
	return nil
}

// A turnEnder is an error of a call after which the agent does not go on.
type turnEnder struct{ error }

func (t turnEnder) Unwrap() []error { return []error{t.error, agent.ErrGaveUp} }
