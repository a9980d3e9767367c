// Package text reads text as editors on any system save it, and cuts and
// compares it without breaking characters.
package text

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const bom = "\uFEFF"

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// A Form is how a file was saved, kept so that an edit can save it the same way.
type Form struct {
	BOM   bool
	CRLF  bool
	utf16 byteOrder // nil for UTF-8
}

// UTF16 reports whether the file was saved as UTF-16.
func (f Form) UTF16() bool { return f.utf16 != nil }

// Open strips the byte order mark from b and turns UTF-16 into UTF-8. Line
// ends and stray bytes stay as they are, so Form.Save gives b back.
func Open(b []byte) (string, Form) {
	var f Form
	if f.utf16 = utf16Order(b); f.utf16 != nil {
		units := make([]uint16, utf16End(b, f.utf16)/2)
		for i := range units {
			units[i] = f.utf16.Uint16(b[2*i:])
		}
		b = append([]byte(string(utf16.Decode(units))), b[2*len(units):]...)
	}
	b, f.BOM = bytes.CutPrefix(b, []byte(bom))
	f.CRLF = 2*bytes.Count(b, []byte("\r\n")) > bytes.Count(b, []byte("\n"))
	return string(b), f
}

// utf16Order recognises UTF-16 by its mark or, lacking one, by an opening of
// Latin letters, which leaves every other byte zero.
func utf16Order(b []byte) byteOrder {
	switch {
	case bytes.HasPrefix(b, []byte("\xFF\xFE")) && !bytes.HasPrefix(b[2:], []byte("\x00\x00")):
		return binary.LittleEndian
	case bytes.HasPrefix(b, []byte("\xFE\xFF")):
		return binary.BigEndian
	case len(b) < 8 || len(b)%2 != 0:
		return nil
	}
	for _, order := range []byteOrder{binary.LittleEndian, binary.BigEndian} {
		latin := true
		for i := 0; i < 8; i += 2 {
			u := order.Uint16(b[i:])
			latin = latin && u >= '\t' && u <= 0xFF
		}
		if latin {
			return order
		}
	}
	return nil
}

// utf16End returns where the UTF-16 in b ends. Lines of UTF-8 follow it if a
// shell has appended to what Notepad saved.
func utf16End(b []byte, order byteOrder) int {
	last := bytes.LastIndexByte(b, 0)
	end := last + 2 - last&1
	if last < 0 || end > len(b) || order.Uint16(b[end-2:]) > 0xFF {
		return len(b)
	}
	control := func(r rune) bool { return r < ' ' && r != '\n' && r != '\r' && r != '\t' }
	tail := b[end:]
	if !bytes.HasSuffix(tail, []byte("\n")) || len(bytes.TrimSpace(tail)) < 2 || !utf8.Valid(tail) || bytes.ContainsFunc(tail, control) {
		return len(b)
	}
	return end
}

// Save is the reverse of Open.
func (f Form) Save(s string) []byte {
	if f.BOM {
		s = bom + s
	}
	if f.utf16 == nil {
		return []byte(s)
	}
	s, _ = Repair(s) // UTF-16 has no way to keep a stray byte
	b := make([]byte, 0, 2*len(s))
	for _, u := range utf16.Encode([]rune(s)) {
		b = f.utf16.AppendUint16(b, u)
	}
	return b
}

// Lines gives s the file's line ends.
func (f Form) Lines(s string) string {
	if !f.CRLF {
		return s
	}
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\n", "\r\n")
}

// Decode returns b as valid UTF-8 with LF line ends. If bytes had to be
// guessed at (see Repair), line is the first line that holds one.
func Decode(b []byte) (s string, line int) {
	s, _ = Open(b)
	if strings.Contains(s, "\r") {
		s = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(s)
	}
	return Repair(s)
}

// windows1252 holds the characters for the bytes 0x80 to 0x9F.
const windows1252 = "€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ"

// Repair reads each byte of s that is not UTF-8 as Windows-1252, the likeliest
// origin, and reports the line of the first, or 0 if there is none.
func Repair(s string) (repaired string, line int) {
	if utf8.ValidString(s) {
		return s, 0
	}
	var out strings.Builder
	high := []rune(windows1252)
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		if r == utf8.RuneError && size == 1 {
			if line == 0 {
				line = 1 + strings.Count(s[:i], "\n")
			}
			if r = rune(s[i]); r < 0xA0 {
				r = high[r-0x80]
			}
		}
		out.WriteRune(r)
		i += size
	}
	return out.String(), line
}

// IsBinary reports whether s, as Open returned it, is something other than text.
func IsBinary(s string) bool {
	if strings.IndexByte(s, 0) >= 0 {
		return true
	}
	sample, odd := s[:min(len(s), 8<<10)], 0
	for i := range len(sample) {
		if c := sample[i]; c < '\a' || c > '\r' && c < ' ' && c != '\x1b' {
			odd++
		}
	}
	return odd > 4 && odd*20 > len(sample)
}
