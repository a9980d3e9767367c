package main

import (
	"context"
	"slices"

	"hermes/pkg/agent"
	"hermes/pkg/session"
	"hermes/pkg/tool/clarify"
	"hermes/pkg/tool/cronjob"
	"hermes/pkg/tool/delegate"
	"hermes/pkg/tool/files"
	"hermes/pkg/tool/mcp"
	"hermes/pkg/tool/memory"
	"hermes/pkg/tool/recall"
	"hermes/pkg/tool/terminal"
	"hermes/pkg/tool/todo"
	"hermes/pkg/tool/toolbox"
	"hermes/pkg/tool/web"
)

// tools returns the tools that can work in this run and that it has the right to.
func (r *runner) tools(ctx context.Context) []agent.Tool {
	h := r.app.Home
	tools := slices.Concat(terminal.New(h, r.shell), files.New(h, r.shell, r.memory.Journal), []agent.Tool{todo.New(r.log.history)})
	if r.record.MayWrite() {
		tool := memory.New(r.memory)
		tool.Remembers = true
		tools = append(tools, tool)
	}
	tools = append(tools, recall.Tool(h, r.record))
	tools = append(tools, r.skillTools()...)
	if r.user != nil {
		tools = append(tools, clarify.New(r.user))
	}
	if cronjob.Offered(r.record) {
		tools = append(tools, cronjob.New(h, r.record, r.localDir))
	}
	tools = append(tools, web.New(h, r.record)...)
	if delegate.Offered(h, r.record) {
		tools = append(tools, delegate.New(delegate.Parent{
			Home: h, Run: r.record, Dir: r.localDir, Unlogged: r.NoSession, Refused: r.policy.NoteRefusal,
			Model: func() string { return r.agent.Model.Name() },
		}))
	}
	tools = slices.DeleteFunc(tools, func(t agent.Tool) bool { return !r.record.MayUse(t.Name) })
	servers := &mcp.Servers{Home: h, Run: r.record, Guard: r.policy}
	r.closers = append(r.closers, servers.Close)
	return slices.Concat(tools, toolbox.New(h, r.record, r.localDir), servers.Tools(ctx, r.log.last(session.TypePrompt).Tools))
}

// localDir returns the folder on this machine in which the agent is working.
func (r *runner) localDir() string {
	if r.shell.Place() != "" {
		return r.dir
	}
	return r.shell.Dir()
}
