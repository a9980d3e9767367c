package frontmatter

import (
	"strings"
	"testing"
)

func FuzzSplitLosesNothing(f *testing.F) {
	for _, s := range []string{"", "---", "\n---\r\na: 1\r\n--- \r\nbody\n---\n", "text\n---\na\n---\n"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		d, _ := Split(s)
		if d.String() != s {
			t.Errorf("%q came back as %q", s, d)
		}
		var v map[string]any
		if err := d.Decode("f.md", &v); err != nil && !strings.HasPrefix(err.Error(), "f.md:") {
			t.Errorf("error without a place: %v", err)
		}
	})
}

func TestDecodeNamesTheLineInTheFile(t *testing.T) {
	d, err := Split("\n---\na: 1\nb: [x]\n---\nbody\n---\n")
	if err != nil || d.Body != "body\n---\n" {
		t.Fatalf("%+v, %v", d, err)
	}
	var v struct{ A, B int }
	if err := d.Decode("f.md", &v); err == nil || !strings.HasPrefix(err.Error(), "f.md:4: ") {
		t.Errorf("got %v", err)
	}
}
