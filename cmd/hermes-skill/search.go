package main

import (
	"strings"

	"hermes/cmd/internal/cli"
	"hermes/pkg/exit"
	"hermes/pkg/skill"
	"hermes/pkg/skill/hub"
)

type searchCmd struct {
	Query []string `arg:"" optional:"" help:"Some words. With none, or -, the query is stdin."`
	Limit int      `short:"n" default:"10" placeholder:"N" help:"Print at most N skills; 0 for all."`
	Taps  bool     `help:"Search the taps instead of your skills."`
}

func (c *searchCmd) Run(app *cli.App) (err error) {
	query := strings.Join(c.Query, " ")
	if c.Query == nil || query == "-" {
		if query, err = stdin(); err != nil {
			return err
		}
	}
	switch {
	case strings.TrimSpace(query) == "":
		return exit.Usage.Errorf("give something to search for")
	case c.Limit < 0:
		return exit.Usage.Errorf("--limit cannot be negative")
	case c.Taps && len(app.Home.Settings.Skills.Taps) == 0:
		return exit.Usage.Errorf("there are no taps; hermes-skill tap add SOURCE adds one")
	case len(query) > skill.QueryLimit:
		app.Warnf("only the first %d KiB of the query count", skill.QueryLimit>>10)
	}
	library := open(app)
	if c.Taps {
		library = hub.New(app.Home).Taps(app.Context())
		if err := app.Parent.MarkUntrusted(); err != nil {
			return err
		}
	}
	hits := library.Search(query)
	if len(hits) == 0 {
		app.Noticef("no skill matches")
		return exit.Failed
	}
	if c.Limit > 0 {
		hits = hits[:min(c.Limit, len(hits))]
	}
	return c.print(app, hits)
}

func (c *searchCmd) print(app *cli.App, hits []skill.Hit) (err error) {
	var rows table
	for _, hit := range hits {
		if c.Taps {
			if hit.ID, err = hub.SourceOf(hit.Skill); err != nil {
				return err
			}
			hit.Category = ""
		}
		if app.JSON {
			app.PrintJSON(hit)
		} else {
			rows.add(hit.ID, hit.Description)
		}
	}
	return rows.print(app)
}
