package main

import (
	"cmp"
	"fmt"
	"strings"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/tty"
	"hermes/pkg/llm"
	"hermes/pkg/search"
)

func (g *grammar) list(app *cli.App, s *search.Searcher) error {
	sessions, err := s.List(g.filter(), g.Limit)
	if err != nil {
		return err
	}
	if len(sessions) == 0 {
		app.Noticef("no sessions")
		return errNoMatch
	}
	var b strings.Builder
	for _, c := range sessions {
		about := c.Snippet
		if c.Title != "" {
			about = "[" + strings.Join(strings.Fields(c.Title), " ") + "] " + about
		}
		switch {
		case g.JSON:
			app.PrintJSON(c)
		case g.Files:
			b.WriteString(paint("", c.Path) + "\n")
		case tty.Stdout.Is():
			id, rest, _ := strings.Cut(clip(fmt.Sprintf("%s  %s  %-5s  %s", c.ID, day(c.Time), cmp.Or(c.Origin, c.Source), about)), " ")
			b.WriteString(paint(tty.Cyan, id) + " " + paint("", rest) + "\n")
		default:
			fmt.Fprintf(&b, "%s\t%s\t%s\t%s\n", c.ID, day(c.Time), c.Source, about)
		}
	}
	tty.Page(app.Out, b.String())
	return nil
}

func (g *grammar) show(app *cli.App, s *search.Searcher) error {
	c, err := s.Show(g.Show, g.contextOr(5))
	switch {
	case err != nil:
		return err
	case g.JSON:
		for _, m := range c.Messages {
			app.PrintJSON(m)
		}
	case g.Markdown:
		tty.Page(app.Out, paint("", markdown(c)))
	default:
		tty.Page(app.Out, transcript(c))
	}
	return nil
}

func summary(c *search.Session) string {
	return strings.Join(strings.Fields(fmt.Sprint(day(c.Time), " ", c.Source, " ", c.Origin, " ", c.Folder, " ", c.Title)), " ")
}

func label(m search.Message) string {
	switch {
	case m.Call:
		return m.Role + " calls " + m.Name
	case m.Name != "":
		return m.Role + " (" + m.Name + ")"
	}
	return m.Role
}

// transcript indents what was said, so that no text can be mistaken for a speaker's label.
func transcript(c *search.Session) string {
	var b strings.Builder
	b.WriteString(paint(tty.Cyan, c.ID) + "  " + paint("", summary(c)) + "\n")
	for _, m := range c.Messages {
		where := fmt.Sprintf("%s, line %d", m.Time.Local().Format("15:04"), m.Line)
		fmt.Fprintf(&b, "\n%s  %s\n", paint(tty.Bold, label(m)), paint(tty.Dim, where))
		for line := range strings.Lines(m.Text) {
			b.WriteString(paint("", strings.TrimRight("  "+line, " \r\n")) + "\n")
		}
	}
	return b.String()
}

func markdown(c *search.Session) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Session %s\n\n%s\n", c.ID, summary(c))
	for _, m := range c.Messages {
		body := strings.TrimRight(m.Text, "\n")
		if m.Call || m.Role == llm.ToolRole {
			fence := "```"
			for strings.Contains(body, fence) {
				fence += "`"
			}
			body = fence + "\n" + body + "\n" + fence
		}
		fmt.Fprintf(&b, "\n## %s\n\n%s\n", label(m), body)
	}
	return b.String()
}
