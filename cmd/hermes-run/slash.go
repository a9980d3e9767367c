package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"hermes/pkg/llm/provider"
	"hermes/pkg/prompt"
	"hermes/pkg/session"
)

// A slash is a command within a conversation.
type slash struct {
	name, argument, help string
	run                  func(ctx context.Context, argument string) error
}

func (c *conversation) commands() []slash {
	return []slash{
		{"help", "", "show this", c.help},
		{"new", "", "begin a new conversation", c.restart},
		{"model", "[NAME]", "show the model, or go on with another", c.switchModel},
		{"compact", "", "summarise the conversation to make room", c.compact},
		{"usage", "", "show tokens, cost and how full the context is", c.usage},
		{"good", "[TEXT]", "say that this went well, and why", c.rate(session.Good)},
		{"bad", "[TEXT]", "say what went wrong", c.rate(session.Bad)},
		{"quit", "", "leave, as Ctrl-D does", func(context.Context, string) error { return io.EOF }},
	}
}

func (c *conversation) commandNames() []string {
	var names []string
	for _, s := range c.commands() {
		names = append(names, "/"+s.name)
	}
	return append(names, c.skillCommands()...)
}

func (c *conversation) dispatch(ctx context.Context, line string) error {
	c.skills.Refresh()
	word := strings.Fields(line)[0]
	name, isCommand := strings.CutPrefix(word, "/")
	if !isCommand || strings.Contains(name, "/") { // a path is no command
		return c.say(ctx, prompt.NewMessage(line))
	}
	argument := strings.TrimSpace(line[len(word):])
	for _, s := range c.commands() {
		if s.name == name || s.name == "quit" && name == "exit" {
			return s.run(ctx, argument)
		}
	}
	if _, err := c.skills.Find(name); err == nil {
		return c.sayWithSkill(ctx, name, argument)
	}
	return fmt.Errorf("there is no command /%s; see /help", name)
}

func (c *conversation) help(context.Context, string) error {
	for _, s := range c.commands() {
		c.app.Printf("  %-15s %s\n", "/"+s.name+" "+s.argument, s.help)
	}
	c.app.Printf("  %-15s %s\n", "/SKILL [TEXT]", "send TEXT with that skill; Tab lists them")
	c.app.Printf("A line that ends in \\ goes on. Ctrl-C stops a turn; Ctrl-R searches history.\n")
	return nil
}

func (c *conversation) restart(ctx context.Context, _ string) error {
	c.outcome = nil
	err := c.leave(nil)
	c.close()
	if c.Continue, c.Resume, c.Name, c.agent = false, "", "", nil; err == nil {
		err = c.open(context.WithoutCancel(ctx), c.want) // the session outlasts this turn
	}
	if err != nil {
		return fatalError{err}
	}
	c.screen.Notice("a new conversation")
	return nil
}

func (c *conversation) switchModel(ctx context.Context, name string) error {
	if name != "" {
		model, err := provider.Open(c.app.Home, name)
		if err != nil {
			return err
		}
		if err := model.Ready(ctx); err != nil {
			return err
		}
		c.Model, c.model, c.agent.Model, c.agent.Chosen = name, model, model, true
	}
	c.screen.Notice(c.model.Name())
	return nil
}

func (c *conversation) compact(ctx context.Context, _ string) error {
	shrunk, err := c.agent.Compact(ctx)
	if err == nil && !shrunk {
		c.screen.Notice("there is nothing to compact yet")
	}
	return err
}

func (c *conversation) usage(ctx context.Context, _ string) error {
	c.screen.Notice(fmt.Sprintf("%s; context %.0f%% full", describeUsage(c.agent.Budget.Spent()), 100*c.agent.Fullness(ctx)))
	return nil
}
