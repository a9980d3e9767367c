package runner

import (
	"context"
	"errors"
	"math"

	"hermes/pkg/internal/login"
	"hermes/pkg/llm/provider"
)

// NeedsLogin reports whether err, from Open or Turn, is one that hermes-config login mends: there is no model, or a sign-in has ended.
func NeedsLogin(err error) bool {
	return errors.Is(err, provider.ErrNoModel) || errors.Is(err, login.ErrNeeded)
}

// ContextUse returns about how many tokens the conversation takes, and how many the model has room for.
func (s *Session) ContextUse(ctx context.Context) (used, window int) {
	fullness := s.Fullness(ctx)
	window, _ = s.model.Window(ctx, 0)
	return int(math.Round(fullness * float64(window))), window
}

// NoteUntrusted says that the data of the next message is by strangers, as a web page is.
// From then on, what the agent would learn becomes a proposal.
func (s *Session) NoteUntrusted() error { return s.record.MarkUntrusted() }
