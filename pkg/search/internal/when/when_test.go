package when

import (
	"strings"
	"testing"
	"time"
)

var tuesday = time.Date(2027, 1, 12, 15, 0, 0, 0, time.FixedZone("", -6*3600))

func show(s Span) string {
	if s.IsZero() {
		return ""
	}
	return s.Start.Format("2006-01-02T15") + " " + s.End.Format("2006-01-02T15")
}

func TestParse(t *testing.T) {
	for s, want := range map[string]string{
		"yesterday":     "2027-01-11T00 2027-01-12T00",
		"Tuesday":       "2027-01-12T00 2027-01-13T00",
		"last tuesday":  "2027-01-05T00 2027-01-06T00",
		"last week":     "2027-01-04T00 2027-01-11T00",
		"2 months ago":  "2026-11-01T00 2026-12-01T00",
		"2027-01-05":    "2027-01-05T00 2027-01-06T00",
		"May 3rd, 2023": "2023-05-03T00 2023-05-04T00",
		"29 feb":        "2024-02-29T00 2024-03-01T00",
		"march":         "2026-03-01T00 2026-04-01T00",
		"12h":           "2027-01-12T03 2027-01-12T03",
		"01/02/2027":    "",
		"2027-02-30":    "",
		"next week":     "",
		"":              "",
	} {
		span, err := Parse(s, tuesday)
		if got := show(span); got != want || (err != nil) != (want == "") {
			t.Errorf("Parse(%q) = %q, %v; want %q", s, got, err, want)
		}
	}
}

func TestFind(t *testing.T) {
	for s, want := range map[string]string{
		"that bug we fixed last Tuesday?": "2027-01-05T00 2027-01-06T00",
		"the trip in May":                 "2026-05-01T00 2026-06-01T00",
		"on the 8th of May, 2023":         "2023-05-08T00 2023-05-09T00",
		"may we use port 2024 on the sun": "",
	} {
		if span, _, _ := Find(strings.Fields(s), tuesday); show(span) != want {
			t.Errorf("Find(%q) = %q, want %q", s, show(span), want)
		}
	}
}
