// Package mcp gives the agent the tools of Model Context Protocol servers. It
// starts hermes-mcp when one is called, so that no other run pays for the SDK.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"time"

	"hermes/pkg/agent"
	"hermes/pkg/home"
	"hermes/pkg/llm"
	"hermes/pkg/mcp"
	"hermes/pkg/run"
)

const (
	gatewayName = "mcp"
	listTimeout = 15 * time.Second // how long a run waits, once, for a new server's tools
)

// Servers are the configured servers, as one run uses them.
type Servers struct {
	Home  *home.Home
	Run   *run.Record
	Guard agent.Guard

	// Given are the servers that mcp.Add has put in Home. hermes-mcp would not find them in config.toml.
	Given map[string]mcp.GivenServer

	bridge bridge
}

// command prepares hermes-mcp, and returns what it must read first.
func (s *Servers) command(ctx context.Context, action string, args ...string) (cmd *exec.Cmd, input string) {
	words := []string{action}
	if len(s.Given) > 0 {
		line, _ := json.Marshal(s.Given) // it holds only strings
		words, input = append(words, "--given"), string(line)+"\n"
	}
	return s.Run.Command(ctx, s.Home, "hermes-mcp", append(words, args...)...), input
}

// Tools returns each tool by itself if they are few, and else one that reaches
// them all. A resumed session keeps the form that its frozen tools have.
func (s *Servers) Tools(ctx context.Context, frozen []llm.Tool) []agent.Tool {
	single := func(name string) bool { return strings.HasPrefix(name, "mcp__") }
	all := s.Run.MayUse(gatewayName)
	if len(s.Home.Settings.MCP.Servers) == 0 || !all && !slices.ContainsFunc(s.Run.Rights.Tools, single) {
		return nil
	}
	if all && slices.ContainsFunc(frozen, func(t llm.Tool) bool { return t.Name == gatewayName }) {
		return []agent.Tool{s.gateway()}
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	known, err := s.catalog(ctx, false)
	if err != nil {
		s.Home.Warnf("%v", err)
	}
	var tools []agent.Tool
	size := 0
	for _, t := range known.tools {
		if slices.ContainsFunc(tools, func(other agent.Tool) bool { return other.Name == t.ID() }) {
			known.complete = false // two names differ only in punctuation
		} else if all || s.Run.MayUse(t.ID()) {
			t.Description += known.takeInstructions(t.Server)
			t.Parameters = plainObject(t.Parameters)
			size += len(t.ID()) + len(t.Description) + len(t.Parameters)
			tools = append(tools, agent.Tool{
				Tool: llm.Tool{Name: t.ID(), Description: t.Description, Parameters: t.Parameters},
				Run:  func(ctx context.Context, args json.RawMessage) (string, error) { return s.call(ctx, t, args) },
			})
		}
	}
	frozenInline := slices.ContainsFunc(frozen, func(t llm.Tool) bool { return single(t.Name) })
	if !all || known.complete && size <= s.Home.Settings.MCP.Inline || frozenInline {
		return tools
	}
	return []agent.Tool{s.gateway()}
}

func (s *Servers) call(ctx context.Context, t mcp.Tool, args json.RawMessage) (string, error) {
	if !s.bridge.isOpen() {
		if err := s.bridge.open(s.command(context.Background(), "call")); err != nil {
			return "", err
		}
	}
	result, err := s.bridge.call(ctx, mcp.Call{Server: t.Server, Tool: t.Name, Arguments: args})
	if err == nil && result.Failed {
		return "", errors.New(result.FullText())
	}
	return result.FullText(), err
}

// Close stops the servers that were started.
func (s *Servers) Close() { s.bridge.close() }
