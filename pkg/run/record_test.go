package run

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hermes/pkg/exit"
	"hermes/pkg/home"
)

func TestAChildNeverHasMoreThanItsParent(t *testing.T) {
	h := home.At(t.TempDir())
	names := rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", "c"}))
	rights := rapid.Custom(func(t *rapid.T) Rights {
		return Rights{
			Tools: rapid.OneOf(rapid.Just[[]string](nil), names).Draw(t, "tools"), Allow: names.Draw(t, "allow"), Deny: names.Draw(t, "deny"),
			Memory: rapid.SampledFrom([]Access{"", Off, Read, Write}).Draw(t, "memory"), Yes: rapid.Bool().Draw(t, "yes"), ReadOnly: rapid.Bool().Draw(t, "ro"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		started, _ := Start(h, nil, Record{Rights: rights.Draw(t, "parent")})
		defer started.End()
		parent, err := load(started.path, 0)
		if err != nil {
			t.Fatal(err)
		}
		child, _ := Start(h, parent, Record{Rights: rights.Draw(t, "child"), Author: User})
		defer child.End()
		c, p := child.Rights, started.Rights
		wider := child.MayRead() && !started.MayRead() || child.MayWrite() && !started.MayWrite() || c.Yes && !p.Yes || p.ReadOnly && !c.ReadOnly || child.Author == User
		for _, name := range []string{"a", "b", "c"} {
			wider = wider || child.MayUse(name) && !started.MayUse(name) ||
				slices.Contains(c.Allow, name) && !slices.Contains(p.Allow, name) || slices.Contains(p.Deny, name) && !slices.Contains(c.Deny, name)
		}
		if wider {
			t.Fatalf("%+v under %+v", c, p)
		}
	})
}

func TestTheMarkAndTheRecordCrossProcesses(t *testing.T) {
	h := home.At(t.TempDir())
	root, _ := Start(h, nil, Record{})
	child, _ := Start(h, root, Record{})
	t.Setenv(variable, strings.TrimPrefix(child.Environ()[0], variable+"="))
	seen, err := Current()
	if err != nil || seen.Depth != 1 || root.Untrusted() {
		t.Fatalf("%+v, %v", seen, err)
	}
	if err := seen.MarkUntrusted(); err != nil || !root.Untrusted() {
		t.Errorf("the mark did not reach the root: %v", err)
	}
	child.End()
	if _, err := Current(); exit.Of(err) != exit.Refused {
		t.Errorf("a command that outlives its run: %v", err)
	}
}
