// Package words turns prose, code and Chinese or Japanese into terms, and weights
// them for ranking with BM25.
package words

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Kind says how a token was cut from the text.
type Kind uint8

// The kinds of token.
const (
	Word   Kind = iota // a run of letters and digits, or one character of a script without spaces
	Part               // a piece of a camelCase word
	Pair               // two pieces that touch, as in db-pool, dbPool or 备份
	Symbol             // any other visible character
)

// A Token is a term and where it was found.
type Token struct {
	Term       string
	Kind       Kind
	Stop       bool // too common in English to say what a text is about
	Place      int  // the number of words before it
	Start, End int  // in bytes
}

// maxWord is in bytes. A longer run is data, and only its beginning is indexed.
const maxWord = 80

// A Splitter cuts text into tokens. It remembers the stems it has worked out,
// so it is worth reusing, by one goroutine at a time. The zero value is ready.
type Splitter struct {
	forms     map[string]form
	spansOnly bool // words get no Term or Stop, which take most of the time
}

// Tokens is Splitter.Tokens for a single text.
func Tokens(s string) iter.Seq[Token] { return new(Splitter).Tokens(s) }

// Tokens yields the tokens of s, each word before its parts and pairs.
func (sp *Splitter) Tokens(s string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		place, more := 0, true
		emit := func(kind Kind, f form, start, end int) {
			more = more && yield(Token{f.term, kind, f.stop, place, start, end})
		}
		var last piece
		pair := func(next piece) {
			if term, ok := last.join(next, s); ok {
				emit(Pair, sp.form(term), last.start, next.end)
			}
			last = next
		}
		for i := 0; i < len(s) && more; {
			r, size := utf8.DecodeRuneInString(s[i:])
			if !isLetter(r) {
				if r != utf8.RuneError && (unicode.IsPunct(r) || unicode.IsSymbol(r)) {
					emit(Symbol, form{term: s[i : i+size]}, i, i+size)
				}
				i += size
				continue
			}
			end := wordEnd(s, i)
			emit(Word, sp.form(s[i:end]), i, end)
			for start := i; start < end && end-i <= maxWord; {
				next := start + partLen(s[start:end])
				if next-start < end-i {
					emit(Part, sp.form(s[start:next]), start, next)
				}
				pair(piece{start, next, Unspaced(r)})
				start = next
			}
			i = end
			place++
		}
	}
}

// A piece is a word or part that may pair with the next.
type piece struct {
	start, end int
	unspaced   bool
}

// join spells a pair as one word, so that e-mail, eMail and email all match.
func (p piece) join(next piece, s string) (string, bool) {
	gap := strings.TrimFunc(s[p.end:next.start], isFormatting) // a Persian ending may be joined, or set off by a non-joiner
	if p.end == 0 || p.unspaced != next.unspaced || len(gap) > 1 || gap != "" && (p.unspaced || !isJoiner(gap[0])) {
		return "", false
	}
	if isDigit(s[p.end-1]) && isDigit(s[next.start]) {
		return s[p.start:p.end] + "." + s[next.start:next.end], true // 1.5 is not 15
	}
	return s[p.start:p.end] + s[next.start:next.end], true
}

func isJoiner(c byte) bool {
	return c == '_' || c == '-' || c == '.' || c == '/' || c == '\\' || c == '@' || c == ':'
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Unspaced reports whether r belongs to a script whose words are not set apart
// by spaces or, like Korean's, have their grammar attached.
func Unspaced(r rune) bool {
	return r >= 0x0E00 && (r == 'ー' || r == 'ｰ' ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
			unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// wordEnd returns the end of the word that begins at s[i].
func wordEnd(s string, i int) int {
	first, size := utf8.DecodeRuneInString(s[i:])
	alone := Unspaced(first)
	for i += size; i < len(s); i += size {
		var r rune
		r, size = utf8.DecodeRuneInString(s[i:])
		switch {
		case r >= utf8.RuneSelf && (unicode.IsMark(r) || r == 'ﾞ' || r == 'ﾟ'):
		case alone && isHangulVowelOrFinal(r):
		case alone:
			return i
		case isInsideWord(r, first):
		case r == '\'' || r == '’':
			if !isContraction(s[i+size:]) {
				return i
			}
		case !isLetter(r) || Unspaced(r):
			return i
		}
	}
	return i
}

// isHangulVowelOrFinal reports whether r is the second or third letter of a decomposed syllable.
func isHangulVowelOrFinal(r rune) bool { return 0x1160 <= r && r <= 0x11FF }

// isInsideWord reports whether r only shapes the word that begins with first. That is a soft hyphen, a
// joiner, or a non-joiner in the scripts of India. Elsewhere a non-joiner sets off the parts of a word.
func isInsideWord(r, first rune) bool {
	return r == '\u00ad' || r == '\u200d' || r == '\u200c' && 0x0900 <= first && first < 0x0E00
}

func isFormatting(r rune) bool { return r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r) }

// isContraction reports whether s, which follows an apostrophe, ends an English
// word, as in won't. In l'été and f'text' it begins a new one.
func isContraction(s string) bool {
	n := 0
	for _, r := range s {
		if !isLetter(r) || n > 2 {
			break
		}
		n += utf8.RuneLen(r)
	}
	switch Fold(s[:n]) {
	case "s", "t", "d", "m", "ll", "re", "ve":
		return true
	}
	return false
}

// partLen returns the length of the first part of a word: get in getHTTPServer,
// then HTTP. The plural in URLs is no part.
func partLen(word string) int {
	var prev rune
	for i, r := range word {
		if unicode.IsUpper(r) && (unicode.IsLower(prev) || i > 0 && startsLower(word[i+utf8.RuneLen(r):])) {
			return i
		}
		prev = r
	}
	return len(word)
}

func startsLower(s string) bool {
	first, size := utf8.DecodeRuneInString(s)
	second, _ := utf8.DecodeRuneInString(s[size:])
	return unicode.IsLower(first) && unicode.IsLower(second)
}
