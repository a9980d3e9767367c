package main

import (
	"cmp"
	"strings"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/tty"
	"hermes/pkg/exit"
	"hermes/pkg/mcp"
	"hermes/pkg/mcp/client"
)

type resourcesCmd struct {
	Servers []string `arg:"" optional:"" name:"server" help:"By default, all."`
}

func (c *resourcesCmd) Run(app *cli.App) error {
	resources, err := askAll(app, &servers{}, c.Servers, func(name string, server *client.Client) ([]mcp.Resource, error) {
		if c.Servers == nil && !(mcp.Tool{Server: name, Name: mcp.ListResources}).Included(app.Home) {
			return nil, nil
		}
		if err := beforeUse(app, name, mcp.ListResources); err != nil {
			return nil, err
		}
		return server.Resources(app.Context())
	})
	oneLine := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	for _, r := range resources {
		if app.JSON {
			app.PrintJSON(r)
		} else {
			app.Printf("%s\t%s\t%s\n", r.Server, oneLine(r.URI), oneLine(r.Name))
		}
	}
	return err
}

type readCmd struct {
	Server string `arg:"" help:"As config.toml names it."`
	URI    string `arg:"" help:"As hermes-mcp resources lists it."`
}

func (c *readCmd) Run(app *cli.App) error {
	server, err := client.New(app.Home, app.Parent, c.Server, cli.Version)
	if err != nil {
		return err
	}
	defer server.Close()
	if err := beforeUse(app, c.Server, mcp.ReadResource); err != nil {
		return err
	}
	parts, err := server.Read(app.Context(), c.URI)
	for _, part := range parts {
		part.Text = app.Home.Redact(part.Text)
		switch {
		case app.JSON:
			app.PrintJSON(part)
		case part.Data == nil:
			app.Printf("%s\n", strings.TrimSuffix(part.Text, "\n"))
		case tty.Stdout.Is():
			return exit.Usage.Errorf("%s is %s; redirect it to a file", c.URI, cmp.Or(part.MediaType, "binary"))
		default:
			app.Printf("%s", part.Data)
		}
	}
	return err
}
