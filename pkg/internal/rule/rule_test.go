package rule

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hermes/pkg/home"
)

func TestJudge(t *testing.T) {
	for _, c := range []struct {
		keys, answer string
		added        map[string]string
		found        []string // "" stands for something that is missing
	}{
		{keys: `require: '^- '`, answer: "Intro\n- one"},
		{keys: `require: '^- '`, answer: "a - b", found: []string{""}},
		{keys: `require: 'end$'`, answer: "the end\r\nmore"},
		{keys: `forbid: '(?i)sorry'`, answer: "Sorry.\nsorry!\nSorry.", found: []string{"Sorry", "sorry"}},
		{keys: "each: '\\S+'\nmax: 2", answer: "one two three", found: []string{""}},
		{keys: "each: 'def (\\w+)'\nrequire: '^x_'", answer: "def x_a, def b", found: []string{"b"}},
		{keys: "code: python\nrequire: import", answer: "import\n```sh\nls\n```"},
		{keys: "code: python\nrequire: import", answer: "import\n```Python\nx = 1\n```", found: []string{""}},
		{keys: "code: python\nforbid: |\n  TODO", answer: "```py\nTODO x\n```", found: []string{"TODO"}},
		{keys: "files: *.c, *.go\nforbid: TODO\u00a0", added: map[string]string{"/p/a.go": "TODO"}, found: []string{"TODO"}},
		{keys: "files: [src/, .c]\nforbid: TODO", added: map[string]string{"/src/a/b": "TODO", "/a.c": "TODO", "/b": "TODO"}, found: []string{"TODO", "TODO"}},
		{keys: "code: all\nforbid: TODO", answer: "TODO\n```\nTODO\n```", found: []string{"TODO"}},
		{keys: "files: 'src/*.go'\nforbid: TODO", answer: "TODO", added: map[string]string{"/p/a.go": "TODO", "/p/src/b.txt": "TODO"}},
		{keys: "files: ['*.c', './src/**/*.go']\nforbid: TODO", added: map[string]string{"/p/src/a/b.go": "TODO"}, found: []string{"TODO"}},
		{keys: "files: '*.go'\nrequire: package", added: map[string]string{"/p/shrunk.go": ""}},
	} {
		r, err := Parse(home.At(t.TempDir()), "r", "---\n"+c.keys+"\n---\nWords.")
		if err != nil {
			t.Fatal(err)
		}
		var found []string
		for _, f := range r.Judge(Work{Answer: c.answer, Added: c.added}) {
			found = append(found, f.Found)
		}
		if !slices.Equal(found, c.found) {
			t.Errorf("%q on %q and %q: found %q, want %q", c.keys, c.answer, c.added, found, c.found)
		}
	}
}

// A model's text must not be able to add a key, such as check, to the rule that it is written into.
func TestTextStaysText(t *testing.T) {
	h := home.At(t.TempDir())
	pieces := rapid.SampledFrom([]string{"\n", "---", "check: evil", "'", `"`, " ", "#", ": ", "a", "é", "\t", "|"})
	text := rapid.Map(rapid.SliceOf(pieces), func(p []string) string { return "x" + strings.Join(p, "") + "x" })
	rapid.Check(t, func(t *rapid.T) {
		draft := Rule{Name: "r", Text: text.Draw(t, "text"), Example: text.Draw(t, "example"), Forbid: text.Draw(t, "forbid")}
		r, err := New(h, draft)
		if err != nil {
			t.Fatal(err)
		}
		r.source, r.forbid = "", nil
		if !reflect.DeepEqual(*r, draft) {
			t.Fatalf("wrote %#v, read %#v", draft, *r)
		}
	})
}

func TestCodeWithoutALabel(t *testing.T) {
	r, err := New(home.At(t.TempDir()), Rule{Name: "quiet", Code: []string{"py"}, Forbid: `print\(`})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		request, answer string
		faults          int
	}{
		{"write Python", "print(1)", 1},
		{"write Python", "Here:\n```\nprint(1)\n```", 1},
		{"write Lua", "Here:\n```\nprint(1)\n```", 0},
		{"write Python", "```python\nf()\n```\nIt says:\n```\nprint(1)\n```", 0},
	} {
		if got := r.Judge(Work{Request: c.request, Answer: c.answer}); len(got) != c.faults {
			t.Errorf("%q, %q: got %v", c.request, c.answer, got)
		}
	}
}

func TestPatternsThatLookLikeNoValue(t *testing.T) {
	for _, pattern := range []string{"#", "# type: ignore", ","} {
		r, err := New(home.At(t.TempDir()), Rule{Name: "marks", Forbid: pattern})
		if err != nil || len(r.Judge(Work{Answer: "a " + pattern})) != 1 {
			t.Errorf("%q: %v", pattern, err)
		}
	}
}
