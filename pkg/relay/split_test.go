package relay

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestSplitKeepsEveryCharacterWithinTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.StringOf(rapid.SampledFrom([]rune("ab é备😀\n"))).Draw(t, "text")
		limit := rapid.IntRange(2, 12).Draw(t, "limit")
		parts := split(s, limit, utf16.RuneLen)
		for _, part := range parts {
			if len(utf16.Encode([]rune(part))) > limit || !utf8.ValidString(part) || strings.TrimSpace(part) == "" {
				t.Fatalf("bad part %q", part)
			}
		}
		bare := strings.NewReplacer(" ", "", "\n", "").Replace
		if bare(strings.Join(parts, "")) != bare(s) {
			t.Fatalf("%q became %q", s, parts)
		}
	})
}

func TestSplitPrefersParagraphs(t *testing.T) {
	got := split("one two three\n\nfour\nfive six", 22, utf8.RuneLen)
	if want := []string{"one two three", "four\nfive six"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
