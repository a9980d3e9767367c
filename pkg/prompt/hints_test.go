package prompt

import "testing"

func TestPreference(t *testing.T) {
	for words, want := range map[string]string{
		"review this; from now on I want reviews as three bullets": "from now on I want reviews as three bullets",
		"Fix it. Always use tabs in v1.2 files. Thanks":            "Always use tabs in v1.2 files",
		"why does this test always fail":                           "",
		"Do you remember that bug? Never mind":                     "",
	} {
		if got := Preference(words); got != want {
			t.Errorf("%q: got %q", words, got)
		}
	}
}
