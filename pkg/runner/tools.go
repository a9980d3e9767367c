package runner

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"hermes/pkg/agent"
	"hermes/pkg/mcp"
	"hermes/pkg/run"
	"hermes/pkg/session"
	"hermes/pkg/shell"
	"hermes/pkg/tool/clarify"
	"hermes/pkg/tool/cronjob"
	"hermes/pkg/tool/delegate"
	"hermes/pkg/tool/fail"
	"hermes/pkg/tool/files"
	mcptool "hermes/pkg/tool/mcp"
	"hermes/pkg/tool/memory"
	"hermes/pkg/tool/recall"
	"hermes/pkg/tool/terminal"
	"hermes/pkg/tool/todo"
	"hermes/pkg/tool/toolbox"
	"hermes/pkg/tool/web"
)

// tools returns the tools that can work in this run and that it has the right to.
func (s *Session) tools(ctx context.Context) []agent.Tool {
	h := s.home
	s.files = files.Open(h, s.shell, s.memory.Journal, s.recorder, s.log.history)
	fileTools := s.files.All()
	if s.shell.Place() != "" { // there they work through commands
		fileTools = recorded(fileTools, s.inShell)
	}
	tools := slices.Concat(recorded(s.followed(s.shellTools()), s.inShell), fileTools, []agent.Tool{todo.New(s.log.history)})
	if s.record.MayWrite() {
		tool := memory.New(s.memory)
		tool.Remembers = true
		tools = append(tools, tool)
	}
	tools = append(tools, recall.Tool(h, s.record))
	tools = append(tools, s.skillTools()...)
	if s.user != nil {
		tools = append(tools, clarify.New(s.user))
	}
	if cronjob.Offered(s.record) {
		tools = append(tools, cronjob.New(h, s.record, s.localDir))
	}
	if s.statusMatters() {
		tools = append(tools, fail.New())
	}
	tools = append(tools, web.New(h, s.record)...)
	if delegate.Offered(h, s.record) {
		tool := delegate.New(delegate.Parent{
			Home: h, Run: s.record, Dir: s.localDir, Unlogged: s.spec.NoSession, Refused: s.policy.NoteRefusal,
			Model: func() string { return s.agent.Model.Name() },
		})
		tools = append(tools, recorded([]agent.Tool{tool}, s.delegating)...)
	}
	tools = slices.DeleteFunc(tools, func(t agent.Tool) bool { return !s.record.MayUse(t.Name) })
	servers := &mcptool.Servers{Home: h, Run: s.record, Guard: s.policy, Given: mcp.Add(h, s.opts.MCPServers)}
	s.closers = append(s.closers, servers.Close)
	programs := slices.Concat(toolbox.New(h, s.record, s.localDir), servers.Tools(ctx, s.log.last(session.TypePrompt).Tools))
	tools = append(tools, recorded(programs, s.locally)...)
	for _, own := range recorded(slices.Clone(s.opts.Tools), s.locally) {
		tools = slices.DeleteFunc(tools, func(t agent.Tool) bool { return t.Name == own.Name })
		if s.opts.Parent.MayUse(own.Name) {
			tools = append(tools, own)
		}
	}
	return tools
}

// shellTools returns terminal and process. A small model often asks for the background
// without cause, so that is not offered to one that could not read the result.
func (s *Session) shellTools() []agent.Tool {
	tools := terminal.New(s.home, s.shell)
	if s.model.Small() && !s.record.MayUse("process") {
		tools[0].Parameters = withoutProperty(tools[0].Parameters, "background")
	}
	return tools
}

func withoutProperty(schema json.RawMessage, name string) json.RawMessage {
	var object struct {
		Type       string                     `json:"type"`
		Required   []string                   `json:"required"`
		Properties map[string]json.RawMessage `json:"properties"`
	}
	_ = json.Unmarshal(schema, &object) // it is built in
	delete(object.Properties, name)
	smaller, _ := json.Marshal(object)
	return smaller
}

// statusMatters reports whether a program learns from the exit status how the work went, and not a person from the answer.
func (s *Session) statusMatters() bool {
	return !s.opts.Interactive && s.record.Source != session.SourceRelay
}

// localDir returns the folder on this machine in which the agent is working.
func (s *Session) localDir() string {
	if s.shell.Place() != "" {
		return s.spec.Dir
	}
	return s.shell.Dir()
}

// followed makes the commands of tools report their output as it comes.
func (s *Session) followed(tools []agent.Tool) []agent.Tool {
	for i, t := range tools {
		tools[i].Run = func(ctx context.Context, args json.RawMessage) (string, error) { return t.Run(s.following(ctx), args) }
	}
	return tools
}

func (s *Session) following(ctx context.Context) context.Context {
	if s.opts.Observe == nil {
		return ctx
	}
	const shown = 1 << 20
	return shell.WithFollower(ctx, func(output string) {
		if len(output) > shown { // from the start of a line, so that no secret is cut in two
			_, output, _ = strings.Cut(output[len(output)-shown:], "\n")
		}
		output, _ = s.home.RedactStream(terminal.Readable(output))
		s.updates.send(run.Update{Kind: run.KindOutput, Text: output})
	})
}
