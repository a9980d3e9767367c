package main

import (
	"cmp"
	"fmt"
	"math"
	"os"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/confirm"
	"hermes/cmd/internal/progress"
	"hermes/pkg/learn"
)

// survey proposes a profile from the imported sessions at paths, once the user has accepted the cost.
func (c *importCmd) survey(app *cli.App, bar *progress.Bar, paths []string) error {
	s, err := learn.NewSurvey(app.Context(), app.Home, paths, cmp.Or(int(c.Limit), math.MaxInt))
	if err != nil {
		return err
	}
	if app.JSON {
		app.PrintJSON(map[string]any{"estimate": s})
	}
	if s.Messages == 0 {
		app.Noticef("all that you said there has been read")
		return nil
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", app.Name, describeCost(s))
	if !c.Yes {
		if err := confirm.Ask(app, "Read them?"); err != nil {
			return err
		}
	}
	proposed, err := s.Run(app.Context(), bar.Set)
	bar.Clear()
	for _, p := range proposed {
		if app.JSON {
			app.PrintJSON(p)
		} else {
			app.Printf("%s %3d×  %s  (%s)\n", p.ID, p.Times, p.Text, cmp.Or(p.Folder, p.Scope))
		}
	}
	if len(proposed) > 0 {
		app.Noticef("these are proposals; decide with hermes-learn accept ID..., or reject ID...")
	} else if err == nil {
		app.Noticef("nothing new and lasting was found")
	}
	return err
}

func describeCost(s *learn.Survey) string {
	price := "its price is unknown"
	switch cost := s.Usage.Cost; {
	case cost == nil:
	case *cost == 0:
		price = "free"
	default:
		price = fmt.Sprintf("$%.2f", max(*cost, 0.01))
	}
	description := fmt.Sprintf("reading %d of your messages with %s takes about %d requests and %d tokens (%s)",
		s.Messages, s.Model, s.Requests, s.Usage.Tokens(), price)
	if s.Left > 0 {
		description += fmt.Sprintf("; %d older ones are left for the next time, or a higher --limit", s.Left)
	}
	return description
}
