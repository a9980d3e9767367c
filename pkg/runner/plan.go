package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hermes/pkg/agent"
	"hermes/pkg/llm"
	"hermes/share"
)

// Planning reports whether the model may only read and propose.
func (s *Session) Planning() bool { return s.spec.Plan }

// SetPlanning begins or ends that, from the next turn on.
func (s *Session) SetPlanning(on bool) { s.spec.Plan = on }

// modeNotes tells the model what holds for this turn.
func (s *Session) modeNotes() (notes []string) {
	switch {
	case s.spec.Plan:
		return []string{share.Prompt("plan")}
	case s.planned:
		notes = append(notes, share.Prompt("plan-over"))
	}
	if s.spec.Check != "" {
		notes = append(notes, share.Prompt("check-told", "check", s.spec.Check))
	}
	return notes
}

// changeNothing are the tools that leave the world as it is, although their calls cannot run side by side.
var changeNothing = []string{"todo", "clarify", "skills_list", "skill_view"}

func (s *Session) mayChange(call llm.ToolCall) bool {
	onlyReads := func(t agent.Tool) bool { return t.Name == call.Name && t.ReadOnly }
	return !slices.Contains(changeNothing, call.Name) && !slices.ContainsFunc(s.agent.Tools, onlyReads)
}

// A planGuard keeps a turn in plan mode from changing anything. The tools stay on offer, so that the provider's cache stays good.
type planGuard struct {
	agent.Guard
	session *Session
}

func (g planGuard) Before(ctx context.Context, call llm.ToolCall) error {
	s := g.session
	switch {
	case call.Name == "terminal": // no rule can tell what a command does, but the sandbox can
		if err := s.shell.OnlyRead(s.spec.Plan); err != nil {
			return fmt.Errorf("refused: no command runs in plan mode, since %w; use read_file and search_files", err)
		}
	case s.spec.Plan && s.mayChange(call):
		return errors.New(share.Prompt("plan-refused"))
	}
	return g.Guard.Before(ctx, call)
}
