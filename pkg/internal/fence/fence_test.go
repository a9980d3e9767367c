package fence

import (
	"strings"
	"testing"
)

func TestCode(t *testing.T) {
	for name, c := range map[string]struct{ answer, want string }{
		"no fence":           {"  x = 1\ny = 2", "  x = 1\ny = 2"},
		"prose around":       {"Here:\n^^^go\n\tx := 1\n\n\ty()\n^^^\nDone.", "\tx := 1\n\n\ty()"},
		"two blocks":         {"^^^\na\n^^^\nand\n~~~sh\nb\n~~~", "a\n\nb"},
		"never closed":       {"^^^py\na\nb", "a\nb"},
		"in a list":          {"1. Run:\n   ^^^\n   a\n     b\n   ^^^", "a\n  b"},
		"deep in a list":     {"1. Run:\n\n    ^^^\n    a\n    ^^^\n   - and:\n     ^^^\n     b\n     ^^^", "a\n\nb"},
		"after a list":       {"- a\ndef f():\n    ^^^\n    ^^^", "- a\ndef f():\n    ^^^\n    ^^^"},
		"a longer fence":     {"^^^^md\n^^^\na\n^^^\n^^^^", "^^^\na\n^^^"},
		"nested, no longer":  {"^^^md\n# T\n^^^sh\na\n^^^\nend\n^^^\nbye", "# T\n^^^sh\na\n^^^\nend"},
		"in a docstring":     {"^^^py\ndef f():\n    ^^^\n    f()\n    ^^^\n^^^", "def f():\n    ^^^\n    f()\n    ^^^"},
		"in bare code":       {"def f():\n    ^^^\n    f()\n    ^^^", "def f():\n    ^^^\n    f()\n    ^^^"},
		"tildes in backtick": {"^^^\nTitle\n~~~~~\n^^^", "Title\n~~~~~"},
		"a span is no block": {"^^^x^^^ is it:\n^^^\nx\n^^^", "x"},
		"CRLF":               {"^^^\r\na\r\nb\r\n^^^\r\n", "a\r\nb"},
		"empty":              {"^^^\n^^^", ""},
	} {
		ticks := strings.NewReplacer("^", "`")
		if got := Code(ticks.Replace(c.answer)); got != ticks.Replace(c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestIsBareCode(t *testing.T) {
	for answer, want := range map[string]bool{
		"def f(s): return s":                true,
		"# Adds up.\nx = 1\n":               true,
		"def f():\n    'Does it.'\n    g()": true,
		"It is a lock (the GIL).":           false,
		"这是一个锁 (GIL)。":                      false,
		"Use `sorted(x)`":                   false,
		"```py\nf()\n```":                   false,
		"3.12":                              false,
	} {
		if got := IsBareCode(answer); got != want {
			t.Errorf("%q: got %t", answer, got)
		}
	}
}
