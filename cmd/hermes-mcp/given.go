package main

import (
	"bufio"
	"encoding/json"
	"os"

	"hermes/cmd/internal/cli"
	"hermes/pkg/exit"
	"hermes/pkg/mcp"
	"hermes/pkg/mcp/client"
)

// servers are those in config.toml, and those that the caller gives. The latter
// come on stdin, since their credentials belong in no file or command line.
type servers struct {
	Given bool `help:"The first line of stdin has more servers, in JSON."`

	given map[string]mcp.GivenServer
}

func stdinLines() *bufio.Scanner {
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, callLimit)
	return lines
}

func (s *servers) readGiven(app *cli.App, lines *bufio.Scanner) error {
	if !s.Given {
		return nil
	}
	var given map[string]mcp.GivenServer
	if !scan(app.Context(), lines) || json.Unmarshal(lines.Bytes(), &given) != nil {
		return exit.Usage.Errorf(`with --given, the first line of stdin must be like {"NAME": {"command": "PROGRAM"}}`)
	}
	s.given = mcp.Add(app.Home, given)
	return nil
}

func (s *servers) client(app *cli.App, name string) (*client.Client, error) {
	c, err := client.New(app.Home, app.Parent, name, cli.Version)
	if err != nil {
		return nil, err
	}
	_, c.Given = s.given[name]
	return c, nil
}
