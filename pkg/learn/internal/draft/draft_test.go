package draft

import (
	"context"
	"errors"
	"testing"

	"hermes/pkg/home"
	"hermes/pkg/internal/rule"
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
	answered := func(answer string) Turn { return Turn{Request: "explain tides", Work: rule.Work{Answer: answer}} }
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
