package main

import (
	"fmt"
	"slices"
	"strings"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/tty"
	"hermes/pkg/exit"
	"hermes/pkg/run"
	"hermes/pkg/search"
	"hermes/share"
)

// summarize has the side model answer from the hits, which it cites by number.
func (g *grammar) summarize(app *cli.App, question string, hits []search.Hit) error {
	var excerpts, sources strings.Builder
	for i, h := range hits {
		source := fmt.Sprintf("[%d] %s:%d  %s", i+1, h.Session, h.Line, day(h.Time))
		if h.Kind != search.Sessions {
			source = fmt.Sprintf("[%d] %s:%d", i+1, h.Path, h.Line)
		}
		fmt.Fprintln(&sources, source)
		fmt.Fprintf(&excerpts, "\n%s\n", source)
		for _, m := range slices.Concat(h.Before, hits[i:i+1], h.After) {
			fmt.Fprintf(&excerpts, "%s: %s\n", m.Speaker(), m.Text)
		}
	}
	result, err := app.Parent.Spawn(app.Context(), app.Home, run.Child{
		Spec:   run.Spec{Model: app.Home.Settings.Side.Default, Tools: []string{}, NoSession: true, NoLearn: true, NoRules: app.Parent == nil},
		Prompt: share.Prompt("search-summary", "question", question, "today", day(app.Home.Now()), "excerpts", excerpts.String()),
	})
	if err != nil {
		return exit.Failed.Errorf("the model gave no summary (%w); leave out --summarize to see the hits", err)
	}
	for _, warning := range result.Warnings {
		app.Warnf("%s", warning)
	}
	answer := strings.TrimSpace(result.Answer)
	if g.JSON {
		app.PrintJSON(map[string]any{"answer": answer, "hits": hits})
	} else {
		tty.Page(app.Out, paint("", answer)+"\n\n"+paint(tty.Dim, sources.String()))
	}
	return nil
}
