package draft

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"hermes/pkg/home"
	"hermes/pkg/internal/rule"
	"hermes/pkg/learn/internal/fewshot"
	"hermes/pkg/llm"
)

// drafter returns one whose model always gives the same answer.
func drafter(t *testing.T, answer string, past ...Turn) *Drafter {
	return &Drafter{Home: home.At(t.TempDir()), Past: past, Complete: func(context.Context, llm.Request) (*llm.Reply, error) {
		return &llm.Reply{Message: llm.Message{Content: answer}}, nil
	}}
}

func TestDraftsMeetPastWork(t *testing.T) {
	const dashes = "bad: a — b\ngood: a, b\nforbid: "
	answered := func(answer string) Turn { return Turn{Work: rule.Work{Request: "explain tides", Answer: answer}} }
	accepted, corrected := answered("moon — sun"), answered("moon – sun")
	accepted.Accepted, corrected.Corrected = true, true
	for name, c := range map[string]struct {
		answer string
		past   Turn
		kept   bool
	}{
		"older work has the same fault":     {dashes + "—", answered("moon — sun"), true},
		"it fires on something else too":    {dashes + "—|moon", answered("the moon"), false},
		"accepted work breaks it":           {dashes + "—", accepted, false},
		"it catches only the corrected one": {dashes + "–", corrected, true},
		"its good sample lacks the thing":   {"bad: tide a\ngood: b\neach: tide (.)\nrequire: b", answered("fine"), false},
		"it is a form for one kind of work": {"bad: a\ngood: '- a'\nrequire: '^- '", answered("fine"), false},
		"it is a form for every answer":     {"bad: a\ngood: '- a'\nrequire: '^- '\nalways: true", answered("fine"), true},
		"it catches nothing":                {dashes + "–", answered("fine"), false},
	} {
		_, err := drafter(t, c.answer, c.past).Rule(t.Context(), "No long dashes.", "")
		if _, failed := errors.AsType[Failure](err); (err == nil) != c.kept || err != nil && !failed {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSmallModelsPatternIsMended(t *testing.T) {
	for _, c := range []struct{ lesson, answer, each, require string }{
		{"Begin keys with “k_”.", "bad: 'kind:'\ngood: 'k_kind:'\ncode: yaml\neach: '(\\w+):'\nrequire: _$", `(\w+):`, "^k_"},
		{"Always comment.", "bad: a = 1\ngood: \"-- why\\na = 1\"\ncode: lua\neach: =\nrequire: comment", "", "--"},
		{"Always comment.", "bad: a = 1\ngood: \"# why\\na = 1\"\ncode: python\neach: =\nrequire: '#.*'", "", "#.*"},
		{"Add types.", "bad: 'def f(x):'\ngood: 'def f(x) -> int:'\ncode: python\neach: def .*\nrequire: type", "def .*", "->"},
		{"Use assert in tests.", "bad: f()\ngood: assert f() - 1\ncode: python\nrequire: ^assert\\(\ndeny: 'a' b", "", `\bassert\b`},
		{"Number them.", "bad: 'self.a = 1'\ngood: 'self.a1 = 1'\ncode: python\neach: attr\nrequire: \\d", `self\.(\w+) = `, `\d`},
	} {
		d := drafter(t, c.answer)
		if _, err := d.Rule(t.Context(), c.lesson, ""); err == nil {
			t.Errorf("%s: the draft passed as it was", c.lesson)
		}
		d.Small = true
		if r, err := d.Rule(t.Context(), c.lesson, ""); err != nil || r.Each != c.each || r.Require != c.require {
			t.Errorf("%s: got %+v, %v", c.lesson, r, err)
		}
	}
}

func TestSmallModelsSamplesAreDoubted(t *testing.T) {
	d := drafter(t, "bad: 'def a():'\ngood: 'def a_():'\ncode: python\neach: def (\\w+)\nrequire: _$")
	d.Small = true
	if r, err := d.Rule(t.Context(), "Begin names with 'a_'.", ""); err != nil || r.Require != "^a_" {
		t.Errorf("a pattern without the quoted text: got %+v, %v", r, err)
	}
	d = drafter(t, "bad: 'class A:'\ngood: 'CLASS_A:'\ncode: python\neach: class \\w+\nrequire: CLASS")
	d.Small = true
	if r, err := d.Rule(t.Context(), "Capitals for classes.", ""); err == nil {
		t.Errorf("a good sample without its class: got %+v", r)
	}
}

func TestSmallModelsDraftIsNarrowed(t *testing.T) {
	const code = "async def go(n):\n    total = n\ndef stop(): pass"
	for answer, want := range map[string][]string{
		"bad: x = 0\ngood: X = 0\neach: '[a-zA-Z]+'\nmax: 1\ndeny: python":      {"total"},
		"bad: 'async def f():'\ngood: 'async def F():'\neach: async def (\\w+)": {"go"},
	} {
		d := drafter(t, answer+"\ncode: python\nrequire: '[A-Z]'")
		d.Small = true
		r, err := d.Rule(t.Context(), "Use capitals.", "")
		if err != nil || r.Max != 0 || r.Deny != nil || !slices.Equal(r.Parts(code), want) {
			t.Errorf("%q: got %+v, %v", answer, r, err)
		}
	}
}

// Small models copy the prompt's examples, so these must be right on more than their own samples.
func TestExamplesOfThePrompt(t *testing.T) {
	const code = `class Shop:
    def __init__(self, n: Dict[str, int] = None):
        self.items = n
        default, Last = f(a, b)
    
    @override
    def add(self, item, k=1):
        default = 1
        return default

    def clear(self):
        pass
`
	want := map[string][]string{
		"[A-Z]": {"Last"}, `\w\w`: {"n", "k"}, "_$": {"items"}, "^util_": {"add", "clear"}, "@final": {"class Shop"}, "Impl$": {"Shop"},
		"@override": {"def clear"}, `\breturn\b`: {code[strings.Index(code, "def __init__"):strings.Index(code, "\n    def add")], "def clear(self):\n        pass"},
	}
	for pair := range slices.Chunk(fewshot.Request("rule-draft").Messages, 2) {
		p, err := parse(pair[1].Content)
		if errors.Is(err, ErrUncheckable) || len(p.Deny) > 0 {
			continue
		}
		r, err := drafter(t, pair[1].Content).Rule(t.Context(), pair[0].Content, "")
		if err != nil {
			t.Fatalf("%s: %v", pair[0].Content, err)
		}
		var found []string
		for _, f := range r.Judge(rule.Work{Added: map[string]string{"/shop.py": code}}) {
			found = append(found, f.Found)
		}
		if r.Each != "" && len(r.Code) > 0 && !slices.Equal(found, want[r.Require+r.Forbid]) {
			t.Errorf("%s: found %q", pair[0].Content, found)
		}
	}
}

func TestGivingUpKeepsTheReason(t *testing.T) {
	answer := "bad: a\ngood: b\nforbid: zz"
	d := drafter(t, "")
	d.Complete = func(context.Context, llm.Request) (*llm.Reply, error) {
		reply := &llm.Reply{Message: llm.Message{Content: answer}}
		answer = "none"
		return reply, nil
	}
	if _, err := d.Rule(t.Context(), "No a.", ""); err == nil || !strings.Contains(err.Error(), "bad sample") {
		t.Errorf("got %v", err)
	}
}
