package words

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
	"golang.org/x/text/unicode/norm"

	"hermes/pkg/internal/text"
)

// A form is a word's normalised term, and whether it is a stop word.
type form struct {
	term string
	stop bool
}

// maxForms bounds a Splitter's memory.
const maxForms = 100_000

func (sp *Splitter) form(word string) form {
	if sp.spansOnly {
		return form{}
	}
	word = text.Head(word, maxWord)
	if f, ok := sp.forms[word]; ok {
		return f
	}
	if sp.forms == nil || len(sp.forms) == maxForms {
		sp.forms = map[string]form{}
	}
	word = strings.Clone(word) // or the map would keep each whole text alive
	folded := Fold(word)
	f := form{stem(folded), stopWords()[folded]}
	sp.forms[word] = f
	return f
}

// Fold returns s in lower case and without accents, as terms are spelled.
func Fold(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(s)
	}
	var b strings.Builder
	var previous rune
	for _, r := range norm.NFKD.String(s) {
		r = unicode.ToLower(r)
		isShortI := previous == 'и' && r == '\u0306' // й is a letter of its own
		if plain, ok := unaccented(r); ok && !isShortI {
			b.WriteString(plain)
		} else {
			b.WriteRune(r)
		}
		previous = r
	}
	return norm.NFC.String(b.String())
}

// respellings are the letters that Unicode does not decompose, each with its plain form.
// The last are those for which Arabic and Persian keyboards differ.
var respellings = [...]string{"ßss", "æae", "œoe", "øo", "łl", "đd", "ıi", "ςσ", "’'", "\u06a9\u0643", "\u06cc\u064a", "\u0649\u064a"}

// unaccented drops accents and other marks that writers may leave out, but not those
// that are vowels or voicing in their script. It respells some letters and digits.
func unaccented(r rune) (string, bool) {
	for _, pair := range respellings {
		if first, size := utf8.DecodeRuneInString(pair); first == r {
			return pair[size:], true
		}
	}
	for _, zero := range [...]rune{'\u0660', '\u06f0', '\u0966', '\u0e50'} { // Arabic, Persian, Devanagari, Thai
		if zero <= r && r <= zero+9 {
			return string('0' + r - zero), true
		}
	}
	const tatweel, nukta = '\u0640', '\u093c'
	accent := 0x0300 <= r && r <= 0x036F
	point := 0x0590 <= r && r <= 0x06FF && unicode.IsMark(r) // of Hebrew or Arabic
	return "", accent || point || r == tatweel || r == nukta || isFormatting(r) || unicode.Is(unicode.Variation_Selector, r)
}

func stem(word string) string {
	word = strings.ReplaceAll(strings.TrimSuffix(word, "'s"), "'", "")
	if base, ok := irregular()[word]; ok {
		word = base
	}
	if !strings.ContainsFunc(word, func(r rune) bool { return r < 'а' || r > 'я' }) {
		env := snowballstem.NewEnv(word)
		russian.Stem(env)
		return env.Current()
	}
	if strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	if len(word) > 3 && word != "https" && !strings.ContainsAny(word, "aeiouy") {
		return strings.TrimSuffix(word, "s") // the stemmer leaves PDFs alone
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// irregular maps irregular forms to their base, since no stemmer gets from "bought" to
// "buy". Forms that are common words in their own right, such as left, bit and saw, are
// not listed.
var irregular = sync.OnceValue(func() map[string]string {
	const table = `become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought
		catch:caught choose:chose,chosen come:came draw:drew,drawn drink:drank drive:drove,driven eat:ate,eaten
		fall:fell,fallen feel:felt fight:fought find:found fly:flew,flown forget:forgot,forgotten freeze:froze,frozen
		get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held
		keep:kept know:knew,known learn:learnt lose:lost make:made mean:meant meet:met pay:paid ride:rode,ridden
		run:ran say:said see:seen sell:sold send:sent show:shown sing:sang,sung sleep:slept speak:spoke,spoken
		spend:spent steal:stole,stolen swim:swam take:took,taken teach:taught tell:told think:thought
		throw:threw,thrown understand:understood wear:wore,worn win:won write:wrote,written
		child:children foot:feet index:indices man:men mouse:mice tooth:teeth woman:women`
	bases := map[string]string{}
	for entry := range strings.FieldsSeq(table) {
		base, forms, _ := strings.Cut(entry, ":")
		for f := range strings.SplitSeq(forms, ",") {
			bases[f] = base
		}
	}
	return bases
})

var stopWords = sync.OnceValue(func() map[string]bool {
	const list = `a about after again all also am an and any are aren't as at be because been before being between
		both but by can can't could couldn't did didn't do does doesn't doing don't during each for from had has
		hasn't have haven't having he her here hers him his how i i'd i'll i'm i've if in into is isn't it it's its
		just let's many me might more most much my no nor not of on or other our ours please shall she should
		so some such than that that's the their theirs them then there there's these they they're this those through
		to too us very was wasn't we we'd we'll we're we've were weren't what what's when where where's which
		while who who's whom whose why will with would you you'd you'll you're you've your yours`
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
})
