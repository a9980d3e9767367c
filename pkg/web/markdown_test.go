package web

import (
	"strings"
	"testing"

	"golang.org/x/net/html/charset"
)

func TestCharsets(t *testing.T) {
	japanese := strings.Repeat("これは日本語の文章です。", 9)
	for _, c := range []struct{ charset, header, page string }{
		{"shift_jis", "text/html; charset=Shift_JIS", japanese},
		{"shift_jis", "text/html", japanese},
		{"koi8-r", "text/html", `<meta charset="koi8-r">Привет`},
		{"windows-1252", "text/html", "café “quoted”"},
		{"utf-8", "text/html", strings.Repeat(" ", 2000) + "late café"},
		{"utf-16le", "text/plain", "\ufeffcafé"},
	} {
		encoding, _ := charset.Lookup(c.charset)
		body, err := encoding.NewEncoder().Bytes([]byte(c.page))
		if got := decode(body, c.header); err != nil || got != strings.TrimPrefix(c.page, "\ufeff") {
			t.Errorf("%s as %s: got %q, %v", c.charset, c.header, got, err)
		}
	}
}
