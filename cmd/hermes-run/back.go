package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hermes/cmd/internal/changes"
	"hermes/cmd/internal/screen"
	"hermes/cmd/internal/tty"
	"hermes/pkg/run/ask"
	"hermes/pkg/runner"
	"hermes/pkg/session"
	"hermes/pkg/snapshot"
)

var errNoTurn = errors.New("there is no earlier message to go back to")

func (c *conversation) lastExchange() (runner.Exchange, error) {
	all := c.session.Exchanges()
	if all == nil {
		return runner.Exchange{}, errNoTurn
	}
	return all[len(all)-1], nil
}

func (c *conversation) retry(ctx context.Context, files string) error {
	last, err := c.lastExchange()
	if err != nil {
		return err
	}
	if err := c.goBack(ctx, last.Turn, files, true); err != nil {
		return err
	}
	return c.take(ctx, last.Request)
}

// edit changes nothing until the new words have been entered.
func (c *conversation) edit(ctx context.Context, words string) error {
	last, err := c.lastExchange()
	if err != nil {
		return err
	}
	if words == "" {
		c.editor.Prompt, c.editor.Wake = "edit> ", nil
		c.editor.Edit(last.Request.Words())
		words, err = c.editor.Read(ctx)
		if err != nil || strings.TrimSpace(words) == "" {
			return errors.New("the message stays as it was")
		}
	}
	m := last.Request.Reworded(strings.TrimSpace(words))
	if err := c.attachMentioned(m, mentions(last.Request.Words())...); err != nil {
		return err
	}
	if err := c.goBack(ctx, last.Turn, "", true); err != nil {
		return err
	}
	return c.take(ctx, m)
}

func (c *conversation) rewind(ctx context.Context, argument string) error {
	all := c.session.Exchanges()
	if all == nil {
		return errNoTurn
	}
	number, files, _ := strings.Cut(argument, " ")
	if number == "" {
		var err error
		if number, err = c.askForTurn(ctx, all); err != nil {
			return err
		}
	}
	turn, _ := strconv.Atoi(number)
	if !slices.ContainsFunc(all, func(e runner.Exchange) bool { return e.Turn == turn }) {
		return fmt.Errorf("the conversation has no turn %q, so nothing has changed; /rewind lists them", number)
	}
	if err := c.goBack(ctx, turn, strings.TrimSpace(files), false); err != nil {
		return err
	}
	c.screen.Notice(fmt.Sprint("back to before turn ", turn))
	c.showExchanges(1)
	return nil
}

func (c *conversation) askForTurn(ctx context.Context, all []runner.Exchange) (string, error) {
	for _, e := range all {
		c.app.Printf("%4d  %s\n", e.Turn, screen.Fit(e.Request.Words(), tty.Stdout.Width()-7))
	}
	c.editor.Prompt, c.editor.Wake = "back to before turn> ", nil
	number, err := c.editor.Read(ctx)
	if err != nil || strings.TrimSpace(number) == "" {
		return "", errors.New("nothing has changed")
	}
	return strings.TrimSpace(number), nil
}

// goBack rewinds to before a turn. The files go first, so that if they cannot, nothing has changed.
func (c *conversation) goBack(ctx context.Context, turn int, files string, again bool) error {
	if !slices.Contains([]string{"", "files", "keep"}, files) {
		return fmt.Errorf("%q is neither files, to take back the changes to files too, nor keep", files)
	}
	changed, err := c.session.ChangedSince(turn)
	if err != nil {
		return err
	}
	if changed != nil && files == "" && c.user != nil {
		answer, err := c.user(ctx, ask.Question{
			Text: "Take back the changes to these files too?", Detail: changes.List(changed), Choices: []string{"yes", "no"}, Closed: true,
		})
		if err != nil {
			return err
		}
		if answer == "yes" {
			files = "files"
		}
	}
	if changed != nil && files == "files" {
		if err := changes.Undo(c.app, c.session.LogPath(), snapshot.Options{All: true, From: turn}); err != nil {
			return fmt.Errorf("%w\nthe conversation has not gone back; /undo partial or /undo force settles the files", err)
		}
	}
	if slices.ContainsFunc(c.session.Exchanges(), func(e runner.Exchange) bool { return e.Turn >= turn && e.Unrecorded }) {
		c.screen.Say(tty.Yellow, "this session has no record of what those turns did to files, so any such changes stay")
	}
	return c.session.Rewind(turn, again)
}

func (c *conversation) fork(ctx context.Context, _ string) error {
	if c.session.LogPath() == "" {
		return errNoLog
	}
	id, err := session.Fork(c.app.Home, c.session.LogPath(), 0)
	if err != nil {
		return err
	}
	if err := c.switchTo(ctx, id); err != nil {
		return err
	}
	c.screen.Notice("now in the fork " + id + "; both work on the same files")
	return nil
}
