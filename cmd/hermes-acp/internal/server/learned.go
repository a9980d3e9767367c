package server

import (
	"context"
	"fmt"

	"github.com/coder/acp-go-sdk"

	"hermes/pkg/journal"
	"hermes/pkg/learn"
	"hermes/pkg/run"
	"hermes/pkg/run/ask"
)

// showNews tells the user what has been learned in the background since they last looked.
func (c *conversation) showNews() {
	const named = 3
	changes, proposals, err := learn.News(c.home)
	if err != nil {
		c.home.Warnf("cannot tell what was learned: %v", err)
	}
	tell := func(format string, args ...any) {
		c.view.show(run.Update{Kind: run.KindNotice, Text: c.home.Redact(fmt.Sprintf(format, args...))})
	}
	for _, change := range changes[max(0, len(changes)-named):] {
		tell("learned %q (hermes-learn undo %s)", learn.Gist(change), change.ID)
	}
	if len(changes) > named {
		tell("learned %d more (hermes-learn log)", len(changes)-named)
	}
	if len(proposals) > 0 {
		tell("%d to decide (/pending)", len(proposals))
	}
}

// pending puts each proposal to the user.
func (c *conversation) pending(ctx context.Context, _ string, _ []acp.ContentBlock) error {
	j := journal.New(c.home, nil)
	proposals, err := j.Pending()
	if err != nil {
		return err
	}
	waiting := len(proposals)
	for _, p := range proposals {
		q := ask.Question{Text: "Keep this change? " + p.Held, Detail: c.home.Redact(p.Diff()), Choices: []string{"yes", "no", "later"}, Closed: true}
		answer, err := c.view.ask(ctx, q)
		if err != nil {
			return err
		}
		decide := map[string]func(id string) (*journal.Change, error){"yes": j.Accept, "no": j.Reject}[answer]
		if decide == nil {
			continue
		}
		if _, err := decide(p.ID); err != nil {
			c.home.Warnf("%v", err)
			continue
		}
		waiting--
	}
	c.view.say(fmt.Sprintf("Changes that wait for you: %d.", waiting))
	return nil
}
