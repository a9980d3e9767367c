package mcp

import (
	"context"
	"errors"
	"slices"

	"hermes/pkg/internal/child"
	"hermes/pkg/internal/text"
	"hermes/pkg/mcp"
	"hermes/share"
)

const maxInstructions = 8000 // bytes, of one server

// A catalog is what all the servers offer.
type catalog struct {
	tools        []mcp.Tool
	instructions map[string]string // by server
	complete     bool              // every server has answered at some time
}

// catalog asks the servers that were never asked, and with retry those that never answered.
func (s *Servers) catalog(ctx context.Context, retry bool) (all catalog, err error) {
	names := mcp.Servers(s.Home)
	catalogs := map[string]mcp.Catalog{}
	var unknown []string
	for _, name := range names {
		c, ok := mcp.Cached(s.Home, name)
		catalogs[name] = c
		if !ok || c.Silent && retry {
			unknown = append(unknown, name)
		}
	}
	if unknown != nil {
		_, _, err = child.Run(s.command(ctx, "list", append([]string{"--"}, unknown...)...))
		if ctx.Err() != nil {
			err = errors.New("an MCP server is slow to start; hermes-mcp list waits for it")
		}
	}
	for _, name := range unknown {
		c, ok := mcp.Cached(s.Home, name)
		if !ok {
			c.Silent = true
			_ = c.Save(s.Home, name) // or each run would wait for it again
		}
		catalogs[name] = c
	}
	all = catalog{instructions: map[string]string{}, complete: true}
	for _, name := range names {
		c := catalogs[name]
		all.tools = slices.Concat(all.tools, c.Tools, s.resourceTools(name, c))
		all.instructions[name] = c.Instructions
		all.complete = all.complete && !c.Silent
	}
	return all, err
}

// resourceTools returns the tools that reach a server's resources.
func (s *Servers) resourceTools(server string, c mcp.Catalog) (tools []mcp.Tool) {
	if !c.HasResources {
		return nil
	}
	for _, name := range []string{mcp.ListResources, mcp.ReadResource} {
		description, parameters := share.Tool("mcp-" + name)
		t := mcp.Tool{Server: server, Name: name, Description: description, Parameters: []byte(parameters)}
		if t.Included(s.Home) && !slices.ContainsFunc(c.Tools, func(own mcp.Tool) bool { return own.Name == name }) {
			tools = append(tools, t)
		}
	}
	return tools
}

// takeInstructions returns a paragraph with a server's instructions, the first time that it is asked.
func (c catalog) takeInstructions(server string) string {
	instructions := c.instructions[server]
	if instructions == "" {
		return ""
	}
	delete(c.instructions, server)
	return "\n\n" + share.Prompt("mcp-instructions", "server", server, "instructions", text.Excerpt(instructions, maxInstructions))
}
