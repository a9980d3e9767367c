package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"hermes/cmd/internal/screen"
	"hermes/cmd/internal/tty"
	"hermes/pkg/exit"
	"hermes/pkg/prompt"
	"hermes/pkg/run"
)

// A conversation reads messages from the terminal until the user leaves.
type conversation struct {
	*runner
	want    run.Record
	outcome error // of the last turn
}

func (r *runner) converse(ctx context.Context, want run.Record) error {
	c := &conversation{runner: r, want: want}
	if err := r.open(ctx, want); err != nil {
		return err
	}
	r.screen.Notice(r.model.Name() + " · /help for commands, Ctrl-D to leave")
	if r.log.history != nil {
		r.screen.Notice("continuing " + r.log.header.ID)
	}
	editor := screen.NewEditor(r.app.Home, !r.NoSession, c.commandNames)
	for {
		c.mention(ctx)
		line, err := editor.Read(ctx)
		if err == nil {
			err = c.hear(ctx, strings.TrimSpace(line))
		}
		if errors.Is(err, io.EOF) {
			return c.leave(nil)
		} else if err != nil {
			return c.leave(err)
		}
	}
}

// hear acts on one line. It returns an error only if the conversation cannot go on.
func (c *conversation) hear(ctx context.Context, line string) error {
	if line == "" {
		return nil
	}
	turn, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	c.app.OnInterrupt(func() { stop(exit.Interrupted) })
	defer c.app.OnInterrupt(nil)
	turn, cancel := withDeadline(turn, c.record.Lineage())
	defer cancel()

	err := c.dispatch(turn, line)
	c.screen.Rest()
	switch _, fatal := errors.AsType[fatalError](err); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, io.EOF), fatal:
		return err
	case exit.Of(err) == exit.Interrupted:
		c.screen.Notice("stopped")
	case err != nil:
		c.screen.Say(tty.Red, err.Error())
	}
	return nil
}

type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

func (c *conversation) say(ctx context.Context, m *prompt.Message) error {
	err := c.attach(c.app, m)
	if c.Attach = nil; err != nil {
		return err
	}
	answer, err := c.turn(ctx, m)
	if c.outcome = err; answer != "" && !c.screen.Streams() {
		c.app.Printf("%s\n", answer)
	}
	c.consider(false)
	if c.Usage {
		c.screen.Notice(describeUsage(c.agent.Budget.Spent()))
	}
	return err
}

// leave ends the session. Its exit code is that of the last turn, unless the user stopped that one.
func (c *conversation) leave(err error) error {
	if c.agent == nil {
		return err
	}
	if code := exit.Of(c.outcome); err == nil && code != exit.OK && code != exit.Interrupted {
		err = code // its message has been shown
	}
	if c.log.kept() {
		c.screen.Notice("to go on: hermes-run --resume " + c.log.header.ID)
	}
	return c.end(cmp.Or(err, c.endHooks("", err)))
}
