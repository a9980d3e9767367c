package report

import (
	"fmt"
	"slices"
	"time"

	"hermes/pkg/internal/text"
)

// A chart is bars on a scale from zero to Top.
type chart struct {
	Bars []bar
	Top  string
}

type bar struct {
	Height float64 // in percent
	Label  string
}

func newChart(tokens []float64, label func(i int) string) chart {
	top := slices.Max(tokens)
	c := chart{Top: text.Count(int(top))}
	for i, n := range tokens {
		c.Bars = append(c.Bars, bar{100 * n / max(top, 1), label(i) + ": " + text.Count(int(n)) + " tokens"})
	}
	return c
}

func (r *Report) dailyChart(s Spending) chart {
	return newChart(s.Daily, func(day int) string { return r.Since.AddDate(0, 0, day).Format(time.DateOnly) })
}

func runsChart(r Routine) chart {
	var tokens []float64
	for _, run := range r.Runs {
		tokens = append(tokens, float64(run.Tokens))
	}
	return newChart(tokens, func(i int) string { return r.Runs[i].Time.Local().Format("2006-01-02 15:04") })
}

func dollars(v float64) string { return fmt.Sprintf("$%.4f", v) }

// String returns the tokens, and the cost if it is known. It leaves out the sign.
func (a Amount) String() string {
	s := text.Count(max(a.Tokens, -a.Tokens)) + " tokens"
	if a.Cost != nil && *a.Cost != 0 && (*a.Cost < 0) == (a.Tokens < 0) {
		s += ", " + dollars(max(*a.Cost, -*a.Cost))
	}
	return s
}
