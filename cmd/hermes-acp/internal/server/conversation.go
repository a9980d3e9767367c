package server

import (
	"context"
	"errors"

	"github.com/coder/acp-go-sdk"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/mcp"
	"hermes/pkg/run"
	"hermes/pkg/runner"
)

// errCancelled is why a turn stops when the editor cancels it, closes its session or quits.
var errCancelled = exit.Interrupted.Errorf("cancelled")

// A conversation is one open session.
type conversation struct {
	home    *home.Home
	spec    run.Spec
	view    *view
	options *options
	log     func(warning string) // to stderr and var/log

	life context.Context // ends with the session
	stop context.CancelCauseFunc

	// Only whoever holds the token in busy uses the fields after it.
	busy    chan struct{}
	session *runner.Session
	applied choices // those that session has
}

func newConversation(shared *home.Home, spec run.Spec, v *view) *conversation {
	// A home of its own brings the settings and keys as they are now, such as after a login.
	c := &conversation{home: home.At(shared.Dir), spec: spec, view: v, log: shared.Warn, busy: make(chan struct{}, 1)}
	c.home.Log = shared.Log
	c.home.Warn = func(message string) { c.observe(run.Update{Kind: run.KindWarning, Text: c.home.Redact(message)}) }
	c.life, c.stop = context.WithCancelCause(context.Background())
	return c
}

func (c *conversation) open(ctx context.Context, servers []acp.McpServer) (err error) {
	keep := context.AfterFunc(ctx, func() { c.stop(errCancelled) }) // an MCP server may be slow to start
	defer keep()
	if err := c.home.Load(); err != nil {
		return err
	}
	opts := runner.Options{Interactive: true, Observe: c.observe, Ask: c.view.ask, MCPServers: c.mcpServers(servers)}
	if c.session, err = runner.Open(c.life, c.home, c.spec, opts); err != nil {
		return err
	}
	if !keep() {
		return errors.Join(errCancelled, c.session.Close())
	}
	if c.view.id == "" {
		c.view.id = acp.SessionId(c.session.ID())
	}
	c.view.dir = c.session.Dir
	c.applied = choicesOf(c.session)
	c.options = newOptions(c.home, c.applied)
	return nil
}

func (c *conversation) observe(u run.Update) {
	if u.Kind == run.KindWarning && !u.Restart {
		c.log(u.Text)
	}
	c.view.show(u)
}

// mcpServers returns the editor's servers. They run in the session's folder.
func (c *conversation) mcpServers(servers []acp.McpServer) map[string]mcp.GivenServer {
	given := map[string]mcp.GivenServer{}
	for _, s := range servers {
		switch {
		case s.Stdio != nil:
			env := map[string]string{}
			for _, v := range s.Stdio.Env {
				env[v.Name] = v.Value
			}
			given[s.Stdio.Name] = mcp.GivenServer{Command: s.Stdio.Command, Args: s.Stdio.Args, Env: env, Cwd: c.spec.Dir}
		case s.Http != nil:
			headers := map[string]string{}
			for _, h := range s.Http.Headers {
				headers[h.Name] = h.Value
			}
			given[s.Http.Name] = mcp.GivenServer{URL: s.Http.Url, Headers: headers}
		case s.Sse != nil:
			c.home.Warnf("the editor's MCP server %s is left out: only stdio and streamable HTTP work, not SSE", s.Sse.Name)
		default:
			c.home.Warnf("an MCP server of the editor's is left out: only stdio and streamable HTTP work")
		}
	}
	return given
}

// alone calls f once nothing else uses the session, unless ctx or the session has ended by then.
func (c *conversation) alone(ctx context.Context, f func() error) error {
	c.busy <- struct{}{}
	defer func() { <-c.busy }()
	if ctx.Err() != nil || c.life.Err() != nil {
		return errCancelled
	}
	return f()
}

// end stops a turn that is under way, and closes the log.
func (c *conversation) end() error {
	c.stop(errCancelled)
	c.busy <- struct{}{}
	defer func() { <-c.busy }()
	return c.session.Close()
}
