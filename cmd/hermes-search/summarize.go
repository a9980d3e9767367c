package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/tty"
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
	args := []string{"--tools", "none", "--no-session", "--no-learn", "-q"}
	if model := app.Home.Settings.Side.Default; model != "" {
		args = append(args, "-m", model)
	}
	cmd := app.Parent.Command(app.Context(), app.Home, "hermes-run", args...)
	cmd.Stdin = strings.NewReader(share.Prompt("search-summary", "question", question, "today", day(app.Home.Now()), "excerpts", excerpts.String()))
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("the model gave no summary (%w); leave out --summarize to see the hits", err)
	}
	answer := strings.TrimSpace(string(out))
	if g.JSON {
		app.PrintJSON(map[string]any{"answer": answer, "hits": hits})
	} else {
		tty.Page(app.Out, paint("", answer)+"\n\n"+paint(tty.Dim, sources.String()))
	}
	return nil
}
