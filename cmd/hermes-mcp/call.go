package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/tty"
	"hermes/pkg/exit"
	"hermes/pkg/mcp"
	"hermes/pkg/mcp/client"
)

const callLimit = 16 << 20

type callCmd struct {
	Server    string `arg:"" optional:"" help:"With none, each line of stdin is a call in JSON."`
	Tool      string `arg:"" optional:"" help:"As hermes-mcp list names it."`
	Arguments string `arg:"" optional:"" default:"{}" help:"A JSON object, or - for stdin."`

	servers
	clients map[string]*client.Client
}

func (c *callCmd) Run(app *cli.App) (err error) {
	if c.Tool == "" && (c.Server != "" || tty.Stdin.Is()) {
		return exit.Usage.Errorf("name a server and one of its tools; hermes-mcp list shows them")
	}
	c.clients = map[string]*client.Client{}
	defer func() {
		for _, server := range c.clients {
			server.Close()
		}
	}()
	if c.Given && c.Arguments == "-" {
		return exit.Usage.Errorf("--given and - both read stdin; give the calls on its further lines")
	}
	lines := stdinLines()
	if err := c.readGiven(app, lines); err != nil {
		return err
	}
	if c.Server == "" {
		return c.callEachLine(app, lines)
	}
	if c.Arguments == "-" {
		if c.Arguments, err = app.Stdin(callLimit); err != nil {
			return err
		}
	}
	result, err := c.call(app, mcp.Call{Server: c.Server, Tool: c.Tool, Arguments: []byte(c.Arguments)})
	switch {
	case err != nil:
		return err
	case app.JSON:
		app.PrintJSON(result)
	case !result.Failed:
		app.Printf("%s\n", strings.TrimSuffix(result.Text, "\n"))
		if result.FullText() != result.Text {
			app.Warnf("the result also has structured data, which --json prints")
		}
	}
	if result.Failed {
		return errors.New(cmp.Or(result.Text, "the tool failed"))
	}
	return nil
}

// callEachLine makes the call on each line of stdin and prints a line of result.
// Servers stay up between calls, so they keep their state.
func (c *callCmd) callEachLine(app *cli.App, lines *bufio.Scanner) (failed error) {
	for scan(app.Context(), lines) {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		var call mcp.Call
		var result mcp.Result
		dec := json.NewDecoder(bytes.NewReader(line))
		dec.DisallowUnknownFields() // otherwise a misspelt "arguments" would be read as no arguments
		err := dec.Decode(&call)
		if err == nil {
			result, err = c.call(app, call)
		}
		if err != nil {
			result = mcp.Result{Text: app.Home.Redact(err.Error()), Failed: true}
		}
		app.PrintJSON(result)
		if result.Failed {
			failed = exit.Failed
		}
	}
	if err := context.Cause(app.Context()); err != nil {
		return err
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return exit.Usage.Errorf("a line of stdin is longer than the limit of %d MiB", callLimit>>20)
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return failed
}

// scan is lines.Scan, except that it gives up when ctx ends.
func scan(ctx context.Context, lines *bufio.Scanner) bool {
	more := make(chan bool, 1)
	go func() { more <- lines.Scan() }()
	select {
	case ok := <-more:
		return ok
	case <-ctx.Done():
		return false
	}
}

func (c *callCmd) call(app *cli.App, call mcp.Call) (result mcp.Result, err error) {
	var object map[string]json.RawMessage
	if call.Arguments != nil && (json.Unmarshal(call.Arguments, &object) != nil || object == nil) {
		return result, exit.Usage.Errorf(`the arguments must be one JSON object, like '{"path": "notes.md"}'`)
	}
	if err := beforeUse(app, call.Server, call.Tool); err != nil {
		return result, err
	}
	if c.clients[call.Server] == nil {
		server, err := c.client(app, call.Server)
		if err != nil {
			return result, err
		}
		c.clients[call.Server] = server
	}
	result, err = c.clients[call.Server].Call(app.Context(), call.Tool, call.Arguments)
	result.Text = app.Home.Redact(result.Text)
	return result, err
}

// beforeUse holds the run that started this command to its tools, and marks it as having read strangers' text.
func beforeUse(app *cli.App, server, tool string) error {
	if id := (mcp.Tool{Server: server, Name: tool}).ID(); !app.Parent.MayUse("mcp") && !app.Parent.MayUse(id) {
		return exit.Refused.Errorf("the run that started this command may not use %s", id)
	}
	return app.Parent.MarkUntrusted()
}
