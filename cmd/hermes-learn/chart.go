package main

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

func table(indent string, rows [][]string) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(w, indent+strings.TrimRight(strings.Join(row, "\t"), "\t"))
	}
	_ = w.Flush() // into memory
	return b.String()
}

// sparkline draws values on a scale from zero to the largest.
func sparkline(values []float64) string {
	levels := []rune("▁▂▃▄▅▆▇█")
	top := slices.Max(values)
	line := make([]rune, len(values))
	for i, v := range values {
		if line[i] = levels[0]; v > 0 {
			line[i] = levels[int(v/top*float64(len(levels)-1)+0.5)]
		}
	}
	return string(line)
}

func gauge(percent int) string {
	const width = 20
	full := min(width, (percent*width+50)/100)
	return strings.Repeat("█", full) + strings.Repeat("░", width-full)
}
