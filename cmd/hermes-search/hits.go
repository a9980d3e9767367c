package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/tty"
	"hermes/pkg/search"
)

func (g *grammar) search(app *cli.App, s *search.Searcher) error {
	query := strings.Join(strings.Fields(strings.Join(g.Query, " ")), " ")
	if query == "-" {
		piped, err := app.Home.ReadStream(os.Stdin, "stdin", search.QueryLimit)
		if err != nil {
			return err
		}
		query = strings.TrimSpace(piped)
	}
	forPeople := tty.Stdout.Is() && !g.JSON && !g.Files
	req := search.Request{Query: query, Filter: g.filter(), Limit: g.Limit, PerFile: g.Sessions || g.Files, Context: g.contextOr(0)}
	if forPeople || g.Summarize {
		req.Context = g.contextOr(1)
	}
	if g.Sessions && len(g.In) == 0 {
		req.In = []string{search.Sessions}
	}
	hits, err := g.find(s, req)
	app.BeforeMessage()
	switch {
	case err != nil:
		return err
	case len(hits) == 0:
		app.Noticef("nothing found")
		return errNoMatch
	case g.Summarize:
		return g.summarize(app, query, hits)
	case forPeople:
		tty.Page(app.Out, grouped(app, hits))
		return nil
	}
	for _, h := range hits {
		switch {
		case g.JSON:
			app.PrintJSON(h)
		case g.Files:
			app.Printf("%s\n", h.Path)
		default:
			printLikeGrep(app, h)
		}
	}
	return nil
}

// find lets signals kill the process: the index survives that at any moment, and a wait for its lock cannot be cancelled.
func (g *grammar) find(s *search.Searcher, req search.Request) ([]search.Hit, error) {
	if g.Related {
		return s.Related(context.Background(), req.Query, g.Except)
	}
	return s.Search(context.Background(), req)
}

func printLikeGrep(app *cli.App, h search.Hit) {
	for _, c := range h.Before {
		app.Printf("%s-%d-%s\n", c.Path, c.Line, c.Snippet)
	}
	app.Printf("%s:%d:%s\n", h.Path, h.Line, h.Snippet)
	for _, c := range h.After {
		app.Printf("%s-%d-%s\n", c.Path, c.Line, c.Snippet)
	}
}

var paint = tty.Stdout.Paint

func day(t time.Time) string { return t.Local().Format("Mon 2006-01-02 15:04") }

// grouped lays hits out by file, the best file first, each in the order of its lines.
func grouped(app *cli.App, hits []search.Hit) string {
	var groups []string
	for len(hits) > 0 {
		best := hits[0]
		lines := map[int]string{}
		for _, h := range hits {
			for _, c := range slices.Concat(h.Before, h.After) {
				if c.Path == best.Path && lines[c.Line] == "" {
					lines[c.Line] = paint(tty.Dim, clip(fmt.Sprintf("%5d  %s: %s", c.Line, c.Speaker(), c.Snippet)))
				}
			}
			if h.Path == best.Path {
				lines[h.Line] = hitLine(h)
			}
		}
		group := heading(app, best) + "\n"
		for _, n := range slices.Sorted(maps.Keys(lines)) {
			group += lines[n] + "\n"
		}
		groups = append(groups, group)
		hits = slices.DeleteFunc(hits, func(h search.Hit) bool { return h.Path == best.Path })
	}
	return strings.Join(groups, "\n")
}

func heading(app *cli.App, h search.Hit) string {
	if h.Kind != search.Sessions {
		rel, _ := filepath.Rel(app.Home.Dir, h.Path)
		return paint(tty.Cyan, rel)
	}
	return paint(tty.Cyan, h.Session) + "  " + paint("", strings.TrimSpace(day(h.Time)+"  "+cmp.Or(h.Origin, h.Source)+"  "+h.Folder))
}

func hitLine(h search.Hit) string {
	line := paint(tty.Green, fmt.Sprintf("%5d", h.Line)) + "  "
	if h.Kind == search.Sessions {
		line += paint(tty.Bold, h.Speaker()+":") + " "
	}
	at := 0
	for _, mark := range h.Marks {
		line += paint("", h.Snippet[at:mark[0]]) + paint(tty.Bold+";"+tty.Red, h.Snippet[mark[0]:mark[1]])
		at = mark[1]
	}
	return line + paint("", h.Snippet[at:])
}

// clip shortens a line to about the width of the terminal.
func clip(line string) string {
	if runes, width := []rune(line), tty.Stdout.Width(); len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return line
}
