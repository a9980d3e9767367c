package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"

	"hermes/pkg/exit"
	"hermes/pkg/learn"
	"hermes/pkg/run"
	"hermes/pkg/session"
	"hermes/share"
)

var errNoLog = exit.Usage.Errorf("this conversation has not begun")

// A command is a prompt that begins with a slash and its name. Each does what it does in hermes-run.
type command struct {
	name, hint, help string
	run              func(ctx context.Context, argument string, blocks []acp.ContentBlock) error
}

func (c *conversation) builtins() []command {
	const how = "a turn's number, all, partial or force"
	return []command{
		{"plan", "the task", "Read and propose, but change nothing", c.plan},
		{"go", "anything to add", "End plan mode, and carry out the plan", c.carryOut},
		{"diff", "a turn's number", "Show what has been changed in your files", c.changes("diff")},
		{"undo", how, "Take back changes to files", c.changes("undo")},
		{"redo", how, "Take back the last undo", c.changes("redo")},
		{"memory", "", "Show what Hermes remembers", c.memory},
		{"pending", "", "Decide on the changes to its knowledge that wait for you", c.pending},
		{"good", "why", "Say that this went well", c.rate(session.Good)},
		{"bad", "what went wrong", "Say that this went badly", c.rate(session.Bad)},
		{"model", "PROVIDER/MODEL", "Go on with another model", c.switchModel},
		{"compact", "", "Summarise the conversation to make room", c.compact},
	}
}

func (c *conversation) allCommands() []command {
	all := c.builtins()
	for _, s := range c.session.Skills().Usable() {
		if !slices.ContainsFunc(all, func(other command) bool { return other.name == s.ID }) {
			all = append(all, command{s.ID, "the task", s.Description, c.withSkill(s.ID)})
		}
	}
	return all
}

// offerCommandsSoon waits until the editor has taken in the response that opens a
// session. Zed drops commands that arrive with it, and then refuses to send any.
func (c *conversation) offerCommandsSoon() {
	const delay = 500 * time.Millisecond
	time.AfterFunc(delay, func() {
		_ = c.alone(c.life, func() error { // if it has ended, there is nothing to offer
			c.offerCommands()
			return nil
		})
	})
}

func (c *conversation) offerCommands() {
	var offered []acp.AvailableCommand
	for _, cmd := range c.allCommands() {
		available := acp.AvailableCommand{Name: cmd.name, Description: cmd.help}
		if cmd.hint != "" {
			available.Input = &acp.AvailableCommandInput{Unstructured: &acp.UnstructuredCommandInput{Hint: cmd.hint}}
		}
		offered = append(offered, available)
	}
	c.view.send(acp.SessionUpdate{AvailableCommandsUpdate: &acp.SessionAvailableCommandsUpdate{AvailableCommands: offered}})
}

// dispatch takes any other word after a slash, such as a path, for the start of a message.
func (c *conversation) dispatch(ctx context.Context, blocks []acp.ContentBlock) error {
	words := wordsOf(blocks)
	if strings.HasPrefix(words, "/") {
		first := strings.Fields(words)[0]
		for _, cmd := range c.allCommands() {
			if first == "/"+cmd.name {
				return cmd.run(ctx, strings.TrimSpace(words[len(first):]), blocks)
			}
		}
	}
	if c.options.current().mode == modePlan && strings.EqualFold(strings.TrimRight(words, ".!"), "go") {
		return c.carryOut(ctx, "", blocks)
	}
	return c.send(ctx, words, blocks)
}

func (c *conversation) withSkill(name string) func(context.Context, string, []acp.ContentBlock) error {
	return func(ctx context.Context, words string, blocks []acp.ContentBlock) error {
		if err := c.session.LoadSkill(name); err != nil {
			return err
		}
		return c.send(ctx, cmp.Or(words, "/"+name), blocks)
	}
}

func (c *conversation) plan(ctx context.Context, words string, blocks []acp.ContentBlock) error {
	if err := c.choose("mode", modePlan); err != nil {
		return err
	}
	if words == "" {
		c.view.say("It can now read and propose, but change nothing until you say go.")
		return nil
	}
	return c.send(ctx, words, blocks)
}

func (c *conversation) carryOut(ctx context.Context, words string, blocks []acp.ContentBlock) error {
	if c.options.current().mode != modePlan {
		return exit.Usage.Errorf("there is no plan under way; /plan begins one")
	}
	if err := c.choose("mode", modeWork); err != nil {
		return err
	}
	return c.send(ctx, strings.TrimSpace(share.Prompt("plan-go")+" "+words), blocks)
}

// changes is /diff, /undo and /redo. Their words are the flags of hermes-session, with or without dashes.
func (c *conversation) changes(action string) func(context.Context, string, []acp.ContentBlock) error {
	return func(ctx context.Context, argument string, _ []acp.ContentBlock) error {
		if c.session.LogPath() == "" {
			return errNoLog
		}
		args := []string{action, c.session.ID()}
		for word := range strings.FieldsSeq(argument) {
			if _, err := strconv.Atoi(word); err == nil {
				word = "turn=" + word
			}
			args = append(args, "--"+strings.TrimPrefix(word, "--"))
		}
		if action == "diff" {
			return c.showOutput(ctx, "diff", "hermes-session", args...)
		}
		return c.showOutput(ctx, "", "hermes-session", args...)
	}
}

func (c *conversation) memory(ctx context.Context, _ string, _ []acp.ContentBlock) error {
	return c.showOutput(ctx, "", "hermes-mem", "list", "--all")
}

// showOutput runs another command of the suite for the user, and shows what it prints as code in a language.
func (c *conversation) showOutput(ctx context.Context, language, name string, args ...string) error {
	const shown = 1 << 20
	var user *run.Record
	cmd := user.Command(ctx, c.home, name, args...)
	cmd.Dir = c.spec.Dir
	printed, err := cmd.CombinedOutput()
	output := abridge(c.home.Redact(string(printed)), shown)
	switch {
	case err != nil:
		return errors.New(cmp.Or(strings.TrimSpace(output), err.Error()))
	case output == "":
		c.view.say("There is nothing to show.")
	default:
		c.view.say(codeBlock(language, output))
	}
	return nil
}

func (c *conversation) rate(verdict string) func(context.Context, string, []acp.ContentBlock) error {
	return func(_ context.Context, words string, _ []acp.ContentBlock) error {
		if c.session.LogPath() == "" {
			return errNoLog
		}
		if err := learn.Feedback(c.home, nil, c.session.LogPath(), verdict, words); err != nil {
			return err
		}
		c.view.say("Noted.")
		return nil
	}
}

// switchModel tries the model at once, so that a mistyped name does not end up in the menu.
func (c *conversation) switchModel(ctx context.Context, name string, _ []acp.ContentBlock) error {
	if name != "" {
		if err := c.session.SetModel(ctx, name); err != nil {
			return err
		}
		c.applied.model = name
		if err := c.choose("model", name); err != nil {
			return err
		}
	}
	c.view.say(fmt.Sprintf("The model is %s.", c.options.current().model))
	return nil
}

func (c *conversation) compact(ctx context.Context, _ string, _ []acp.ContentBlock) error {
	shrunk, err := c.session.Compact(ctx)
	if err == nil && !shrunk {
		c.view.say("There is nothing to compact yet.")
	}
	return err
}
