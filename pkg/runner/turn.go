package runner

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"hermes/pkg/agent"
	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/fence"
	"hermes/pkg/learn"
	"hermes/pkg/prompt"
	"hermes/pkg/run"
	"hermes/pkg/tool/recall"
	"hermes/share"
)

// Turn sends a message, and works until the model has an answer that passes the
// checks. If a check still fails or policy refused a call, it returns an error
// together with the last answer, which says what was left undone.
func (s *Session) Turn(ctx context.Context, m *prompt.Message) (run.Result, error) {
	switch {
	case s.closed:
		return run.Result{}, errors.New("the session has ended")
	case m == nil || strings.TrimSpace(m.Content) == "" && len(m.Attachments) == 0:
		return run.Result{}, exit.Usage.Errorf("the message is empty")
	case s.spec.DryRun:
		p, err := s.Preview(ctx, m)
		s.lastAnswer, s.lastErr = string(p.Body), err
	case s.opts.Interactive:
		s.lastAnswer, s.lastErr = s.work(ctx, m)
		s.startLearning(false)
	default:
		s.learnFromEarlierTurn()
		s.lastAnswer, s.lastErr = s.conclude(s.work(ctx, m))
		s.answerLateWords(ctx)
	}
	result := s.updates.takeResult()
	result.Answer, result.Session, result.Usage = s.lastAnswer, s.ID(), s.Usage()
	return result, s.lastErr
}

func (s *Session) work(ctx context.Context, m *prompt.Message) (string, error) {
	ctx, cancel := WithTimeCap(ctx, s.home, s.opts.Parent, s.spec)
	defer cancel()
	if deadline, _ := ctx.Deadline(); !deadline.Equal(s.record.Budget.Deadline) {
		if err := s.record.SetDeadline(deadline); err != nil {
			return "", err
		}
	}
	if s.model.Local() {
		defer learn.Pause(s.home)()
	}
	s.checkPassed = false
	s.policy.ResetRefusals()
	s.policy.Request = m.Words()
	if s.hasWorked {
		s.skills.Refresh()
		if err := s.loadRules(); err != nil {
			return "", err
		}
	}
	s.addContext(ctx, m)
	s.planned = s.spec.Plan
	_ = s.shell.OnlyRead(false) // that cannot fail; the guard puts it on again for each command
	s.hasWorked = true
	s.keepStart(ctx)
	s.recorder.BeginTurn(s.turns + 1)
	answer, err := s.turnUnderRules(ctx, m.Message, m.Words())
	s.recorder.EndTurn()
	s.updates.endReply()
	markErr := s.markPrivate()
	return trimAnswer(answer), cmp.Or(err, markErr)
}

// trimAnswer keeps the indentation of the first line, which matters in code.
func trimAnswer(answer string) string {
	return strings.TrimLeft(strings.TrimRight(answer, " \t\r\n"), "\r\n")
}

// compactJSON returns "" for an answer that is not JSON.
func compactJSON(answer string) string {
	var line bytes.Buffer
	_ = json.Compact(&line, []byte(agent.Unfence(answer)))
	return line.String()
}

// conclude settles the outcome of a turn that no person follows, so that
// success means that the work was done.
func (s *Session) conclude(answer string, err error) (string, error) {
	if err == nil && !s.checkPassed {
		err = s.policy.Refusals()
	}
	if errors.Is(err, agent.ErrGaveUp) && exit.Of(err) != exit.CheckFailed && s.policy.Refusals() != nil {
		err = exit.Refused.Errorf("policy refused a call, and %w", err)
	}
	switch {
	case s.spec.Schema != "":
		answer = compactJSON(answer)
		if exit.Of(err) == exit.Failed { // it does not fit the schema
			answer = ""
		}
	case s.spec.Code && answer != "":
		answer = fence.Code(answer)
		if answer == "" && err == nil {
			err = errors.New("the code in the answer is empty")
		}
	}
	if veto := s.runEndHooks(answer, err); veto != nil && err == nil {
		return "", veto
	}
	return answer, err
}

func (s *Session) runEndHooks(answer string, outcome error) error {
	return s.policy.End(context.Background(), answer, outcome) // they run after a signal too
}

// addContext gives the message what depends on the request, and so cannot be in the frozen prompt.
func (s *Session) addContext(ctx context.Context, m *prompt.Message) {
	if err := s.addOutputs(ctx, m); err != nil {
		s.home.Warnf("%v", err)
	}
	m.AddContext(share.Prompt("now", "time", s.home.Now().Format("Monday 2006-01-02 15:04 MST")))
	s.addBackground(ctx, m)
	s.addReminder(m)
}

// addBackground is the context that goes with the user's words, whatever data follows them.
func (s *Session) addBackground(ctx context.Context, m *prompt.Message) {
	if redacted := s.home.Redact(m.Words()); redacted != m.Words() {
		_, rest, _ := strings.Cut(redacted, "[secret:")
		name, _, _ := strings.Cut(rest, "]")
		s.home.Warnf("your message holds the value of a secret, so the model gets %s in its place", home.Placeholder(name))
	}
	if s.spec.Recall || s.home.Settings.Search.Recall && s.record.MayRead() {
		recalled, err := recall.Context(ctx, s.home, s.record, m.Words())
		if err != nil {
			s.home.Warnf("nothing was recalled: %v", err)
		}
		m.AddContext(recalled)
	}
	m.AddContext(s.instructionsFor(nil))
	s.addUndone(m)
	s.addOutside(ctx, m)
	s.addSkills(ctx, m)
	for _, text := range slices.Concat(s.nextContext, s.conditions, s.modeNotes()) {
		m.AddContext(text)
	}
	s.nextContext = nil
	if s.record.MayRead() {
		if err := m.AddOverflow(s.memory); err != nil {
			s.home.Warnf("the lessons in your notes were left out: %v", err)
		}
	}
}

// addReminder repeats what a small model would lose sight of.
func (s *Session) addReminder(m *prompt.Message) {
	switch hasData := m.Words() != m.Content; {
	case !s.model.Small():
	case hasData:
		m.RepeatRequest(s.memory)
	case len(s.agent.Tools) > 0: // their definitions stand between memory and the request
		m.RepeatMemories(s.memory)
	}
}
