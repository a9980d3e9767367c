package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/tty"
	"hermes/pkg/exit"
	"hermes/pkg/learn/report"
	"hermes/pkg/skill"
)

const (
	maxDays  = 3660
	maxShown = 10 // lessons, and routines; --json has them all
)

type reportCmd struct {
	Days int    `default:"30" placeholder:"N" help:"Cover the last N days (30)."`
	HTML string `placeholder:"FILE" help:"Write it as one web page, with all that is known; - for stdout."`
}

func (c *reportCmd) Run(app *cli.App) error {
	if c.Days < 1 || c.Days > maxDays {
		return exit.Usage.Errorf("--days must be from 1 to %d", maxDays)
	}
	dir, err := cli.Getwd()
	if err != nil {
		return err
	}
	r, err := report.Make(app.Home, app.Parent, dir, c.Days)
	if err != nil {
		return err
	}
	switch {
	case c.HTML != "":
		return c.writePage(app, r)
	case app.JSON:
		app.PrintJSON(r)
	default:
		printReport(app, r)
	}
	return nil
}

func (c *reportCmd) writePage(app *cli.App, r *report.Report) error {
	if c.HTML != "-" { // an agent's policy judges a redirection, but cannot see what a flag writes
		if err := app.Parent.UserOnly("--html with a file"); err != nil {
			return err
		}
	}
	page, err := r.HTML(app.Home, app.Parent)
	if err != nil {
		return err
	}
	if c.HTML == "-" {
		_, err := app.Out.Write(page)
		return err
	}
	return os.WriteFile(c.HTML, page, 0o600) // it holds all of memory
}

func printReport(app *cli.App, r *report.Report) {
	section := func(title string, rows [][]string) {
		if len(rows) > 0 {
			fmt.Fprintln(app.Out, "\n"+tty.Stdout.Paint(tty.Bold, title))
			app.Printf("%s", tty.Table("  ", rows))
		}
	}
	app.Printf("Since %s: %d learned, %d turned down, %d waiting for you\n",
		r.Since.Format(time.DateOnly), len(r.Learned), r.Declined, r.Pending)
	section("Learned", firstRows(r.Learned, lessonRow))
	section("Memory", allRows(r.Memory, memoryRow))
	section("Rules", allRows(r.Rules, ruleRow))
	section("Skills", allRows(r.Skills, skillRow))
	section("Proof by replay", allRows(r.Skills, func(st skill.Standing) []string { return []string{st.ID, r.Proofs[st.ID].String()} }))
	section("Spent", allRows(r.Spent, spendingRow))
	for _, routine := range r.Routines[:min(len(r.Routines), maxShown)] {
		section(fmt.Sprintf("%s (%d runs)", routine.Name, len(routine.Runs)), routineRows(routine))
	}
	if n := len(r.Routines) - maxShown; n > 0 {
		app.Printf("\nand %d more that recur; see --json\n", n)
	}
}

func allRows[T any](items []T, row func(T) []string) (rows [][]string) {
	for _, item := range items {
		rows = append(rows, row(item))
	}
	return rows
}

func firstRows[T any](items []T, row func(T) []string) [][]string {
	if len(items) <= maxShown {
		return allRows(items, row)
	}
	return append(allRows(items[:maxShown], row), []string{fmt.Sprintf("and %d more; see hermes-learn log", len(items)-maxShown)})
}

func lessonRow(l report.Lesson) []string {
	return []string{l.ID, l.Time.Local().Format(time.DateOnly), string(l.Author), l.Gist}
}

func memoryRow(m report.Memory) []string {
	full, empty := tty.Gauge(m.Used, m.Limit)
	return []string{string(m.Target), full + empty, m.String()}
}

func skillRow(st skill.Standing) []string {
	var state string
	switch {
	case st.Failing:
		state = "failing"
	case st.Stale:
		state = "stale"
	case st.Trial:
		state = "on trial"
	}
	return []string{
		st.ID, string(st.Author), fmt.Sprintf("%d used", st.Uses),
		fmt.Sprintf("%d passed", st.Passed), fmt.Sprintf("%d failed", st.Failed), state,
	}
}

func spendingRow(s report.Spending) []string {
	cost := dollars(s.Cost)
	if s.Unpriced > 0 && s.Unpriced == s.Requests {
		cost = "cost unknown"
	} else if s.Unpriced > 0 {
		cost = "at least " + cost
	}
	return []string{s.Source, sparkline(s.Daily), withCommas(float64(s.Tokens)) + " tokens", cost}
}

// routineRows compares the earlier half of the runs with the later, or the run that taught a skill with those that used it.
func routineRows(routine report.Routine) [][]string {
	row := func(label string, format func(float64) string, of func(report.Run) float64) []string {
		var values []float64
		for _, r := range routine.Runs {
			values = append(values, of(r))
		}
		half := len(values) / 2
		if routine.Skill != "" {
			half = 1
		}
		return []string{label, sparkline(values), format(mean(values[:half])) + " → " + format(mean(values[half:]))}
	}
	oneDecimal := func(v float64) string { return fmt.Sprintf("%.1f", v) }
	rows := [][]string{
		row("tool calls", oneDecimal, func(r report.Run) float64 { return float64(r.Calls) }),
		row("tokens", withCommas, func(r report.Run) float64 { return float64(r.Tokens) }),
	}
	if !slices.ContainsFunc(routine.Runs, func(r report.Run) bool { return r.Cost == nil }) {
		rows = append(rows, row("cost", dollars, func(r report.Run) float64 { return *r.Cost }))
	}
	if saved := routine.Saved; saved != nil {
		label := "net saving"
		if saved.Tokens < 0 {
			label = "net loss"
		}
		rows = append(rows, []string{"learning it", "", routine.Learning.String()}, []string{label, "", saved.String()})
	}
	return rows
}

func dollars(v float64) string { return fmt.Sprintf("$%.4f", v) }

// withCommas returns v as a whole number with thousands separators.
func withCommas(v float64) string {
	s := strconv.FormatFloat(v, 'f', 0, 64)
	for i := len(s) - 3; i > 0; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}
