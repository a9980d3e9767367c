package text

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestDecode(t *testing.T) {
	const want = "café\nok\n"
	for name, c := range map[string]struct {
		saved []byte
		line  int
	}{
		"plain":            {[]byte(want), 0},
		"bom and crlf":     {[]byte("\uFEFFcafé\r\nok\r\n"), 0},
		"cr":               {[]byte("café\rok\r"), 0},
		"latin-1":          {[]byte("caf\xe9\nok\n"), 1},
		"notepad":          {Form{BOM: true, utf16: binary.LittleEndian}.Save("café\r\nok\r\n"), 0},
		"utf-16be, no bom": {Form{utf16: binary.BigEndian}.Save(want), 0},
	} {
		if got, line := Decode(c.saved); got != want || line != c.line {
			t.Errorf("%s: got %q, line %d", name, got, line)
		}
		if s, form := Open(c.saved); !bytes.Equal(form.Save(s), c.saved) {
			t.Errorf("%s: saved again as %q", name, form.Save(s))
		}
	}
}

func TestCutsKeepCharactersWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, n := rapid.String().Draw(t, "s"), rapid.IntRange(0, 20).Draw(t, "n")
		head, tail := Head(s, n), Tail(s, n)
		if len(head) > n || len(tail) > n || !utf8.ValidString(head) || !utf8.ValidString(tail) ||
			!strings.HasPrefix(s, head) || !strings.HasSuffix(s, tail) {
			t.Fatalf("head %q, tail %q", head, tail)
		}
	})
}

func TestNearest(t *testing.T) {
	for word, want := range map[string]string{"modle": "model", "baseurl": "base_url", "zebra": ""} {
		if got := Nearest(word, []string{"mode_of", "model", "base_url"}); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}

func TestCount(t *testing.T) {
	for n, want := range map[int]string{0: "0", 999: "999", 2200: "2,200", -123456: "-123,456"} {
		if got := Count(n); got != want {
			t.Errorf("Count(%d) = %q", n, got)
		}
	}
}
