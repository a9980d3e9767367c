package main

import (
	"slices"
	"sync"

	"hermes/cmd/internal/cli"
	"hermes/pkg/mcp"
	"hermes/pkg/mcp/client"
)

type listCmd struct {
	Servers []string `arg:"" optional:"" name:"server" help:"By default, all."`

	servers
}

func (c *listCmd) Run(app *cli.App) error {
	if err := c.readGiven(app, stdinLines()); err != nil {
		return err
	}
	tools, err := askAll(app, &c.servers, c.Servers, func(_ string, server *client.Client) ([]mcp.Tool, error) {
		return server.Tools(app.Context())
	})
	for _, t := range tools {
		if app.JSON {
			app.PrintJSON(t)
		} else {
			app.Printf("%s\t%s\t%s\n", t.Server, t.Name, t.Summary())
		}
	}
	return err
}

// askAll asks the named servers, or else all. It asks them at once, so that a slow one delays the list only by its own time.
func askAll[T any](app *cli.App, all *servers, names []string, ask func(name string, server *client.Client) ([]T, error)) (_ []T, failed error) {
	if names == nil {
		names = mcp.Servers(app.Home)
	}
	if names == nil {
		app.Noticef("config.toml names no servers; see man hermes-mcp")
	}
	answers, errs := make([][]T, len(names)), make([]error, len(names))
	var wg sync.WaitGroup
	for i, name := range names {
		server, err := all.client(app, name)
		if err != nil {
			errs[i] = err
			continue
		}
		wg.Go(func() {
			defer server.Close()
			answers[i], errs[i] = ask(name, server)
		})
	}
	wg.Wait()
	for _, err := range errs {
		failed = app.FirstError(failed, err)
	}
	return slices.Concat(answers...), failed
}
