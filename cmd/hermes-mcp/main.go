// Command hermes-mcp speaks the Model Context Protocol, as a client and as a server.
package main

import "hermes/cmd/internal/cli"

const description = `Use the tools of the MCP servers in config.toml, or offer this home to another agent.

    hermes-mcp list
    hermes-mcp call files read_text_file '{"path": "/srv/notes/todo.md"}'
    hermes-mcp serve --read-only`

type grammar struct {
	List  listCmd  `cmd:"" help:"Ask servers for their tools."`
	Call  callCmd  `cmd:"" help:"Call a tool."`
	Serve serveCmd `cmd:"" help:"Offer memory, skills and search on stdin and stdout."`
	cli.Globals
}

func main() { cli.Main("hermes-mcp", description, &grammar{}) }
