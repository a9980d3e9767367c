package server

import (
	"context"
	"errors"

	"github.com/coder/acp-go-sdk"

	"hermes/pkg/exit"
	"hermes/pkg/llm"
	"hermes/pkg/runner"
)

// Prompt takes a turn. The SDK ends ctx when the editor cancels the turn or sends the session another prompt.
func (s *server) Prompt(ctx context.Context, req acp.PromptRequest) (acp.PromptResponse, error) {
	c, err := s.find(req.SessionId)
	if err != nil {
		return acp.PromptResponse{}, err
	}
	var reason acp.StopReason
	err = c.alone(ctx, func() (err error) {
		reason, err = c.answer(ctx, req.Prompt)
		return err
	})
	if errors.Is(err, errCancelled) {
		return acp.PromptResponse{StopReason: acp.StopReasonCancelled}, nil
	}
	return acp.PromptResponse{StopReason: reason}, requestError(c.home, err)
}

// Cancel has nothing left to do; see Prompt.
func (s *server) Cancel(context.Context, acp.CancelNotification) error { return nil }

func (c *conversation) answer(request context.Context, blocks []acp.ContentBlock) (acp.StopReason, error) {
	turn, cancel := context.WithCancelCause(c.life)
	defer cancel(nil)
	defer context.AfterFunc(request, func() { cancel(errCancelled) })()
	// The runner has this cap too. Only its own context tells the time cap from the others.
	timed, stopTimer := runner.WithTimeCap(turn, c.home, nil, c.spec)
	defer stopTimer()

	c.view.beginTurn(turn, func() { cancel(errCancelled) })
	defer c.view.endTurn()
	c.showNews()
	err := c.dispatch(timed, blocks)
	if turn.Err() != nil || request.Err() != nil {
		return "", errCancelled
	}
	c.showUsage(turn)
	c.offerCommands() // a skill may be new, or the editor may have missed them

	var reason acp.StopReason
	switch {
	case err == nil:
		return acp.StopReasonEndTurn, nil
	case timed.Err() != nil:
		return "", context.Cause(timed)
	case errors.Is(err, llm.ErrCutOff), errors.Is(err, llm.ErrOverflow):
		reason = acp.StopReasonMaxTokens
	case exit.Of(err) == exit.Limit && !errors.Is(err, llm.ErrUnusable):
		reason = acp.StopReasonMaxTurnRequests
	default: // the protocol has no reason for a spent budget, and its refusal would mean that the prompt is forgotten
		return "", err
	}
	c.home.Warn(err.Error()) // not Warnf, which would hold it back the second time
	return reason, nil
}

// send takes a turn, and more for any words from hermes-session say that came too late for it.
func (c *conversation) send(ctx context.Context, words string, blocks []acp.ContentBlock) error {
	m, err := c.message(words, blocks)
	if err != nil {
		return err
	}
	if err := c.applyChoices(ctx); err != nil {
		return err
	}
	isFirst := c.session.LogPath() == ""
	_, err = c.session.Turn(ctx, m)
	if title := titleOf(c.home.Redact(words)); isFirst && c.session.LogPath() != "" && title != "" {
		c.view.send(acp.SessionUpdate{SessionInfoUpdate: &acp.SessionSessionInfoUpdate{Title: acp.PatchSet(title)}})
	}
	for err == nil && ctx.Err() == nil {
		m = c.session.Unread()
		if m == nil {
			break
		}
		c.view.send(acp.UpdateUserMessageText(c.home.Redact(m.Words())))
		_, err = c.session.Turn(ctx, m)
	}
	return err
}

func (c *conversation) showUsage(ctx context.Context) {
	used, window := c.session.ContextUse(ctx)
	usage := &acp.SessionUsageUpdate{Used: int64(used), Size: int64(window)}
	if cost := c.session.Usage().Cost; cost != nil {
		usage.Cost = &acp.Cost{Amount: *cost, Currency: "USD"}
	}
	c.view.send(acp.SessionUpdate{UsageUpdate: usage})
}
