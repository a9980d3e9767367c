package server

import (
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"
)

// An editor that puts each hunk in at its line ends up with the new file.
func TestHunksRebuildTheFile(t *testing.T) {
	line := rapid.SampledFrom([]string{"a\n", "b\n", "é\n", "\n", "@@ -1 +1 @@\n", "-- a\n", "++ b\n", "\\ c\n", "no end"})
	file := rapid.Map(rapid.SliceOfN(line, 0, 40), func(lines []string) string { return strings.Join(lines, "") })
	rapid.Check(t, func(t *rapid.T) {
		text, want := file.Draw(t, "before"), file.Draw(t, "after")
		diff := udiff.Unified("f", "f", text, want)
		for _, h := range parseDiff(diff) {
			if h.creates != (text == "") {
				t.Fatalf("creates is %v for %q", h.creates, text)
			}
			head := strings.Join(strings.SplitAfter(text, "\n")[:h.line-1], "")
			tail, found := strings.CutPrefix(text[len(head):], h.before)
			if !found {
				t.Fatalf("%q is not at line %d of %q\n%s", h.before, h.line, text, diff)
			}
			text = head + h.after + tail
		}
		if text != want {
			t.Fatalf("got %q from\n%s", text, diff)
		}
	})
}
