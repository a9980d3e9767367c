package lesson

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	"hermes/pkg/internal/text"
	"hermes/pkg/internal/words"
	"hermes/pkg/memory"
)

// Evidence is what code knows of the material that lessons are drawn from.
type Evidence struct {
	Said []string // the user's own words
	Seen []string // all else: answers, commands, their output, notes

	IsReply bool // Said answers something in Seen

	Unproven  string            // why the work is not known to have succeeded
	Transient map[string]string // why a program or a host was out of reach, by its name
}

// check sets l's Doubt and Objection from the evidence and the known facts. It
// also returns the facts that l replaces.
func (ev Evidence) check(l Lesson, known []memory.Fact) (Lesson, []memory.Fact) {
	if l.Kind == Enforced { // its evidence is the tests that the draft has been through
		if l.Rule != nil && l.Rule.Check != "" {
			l.Doubt = "the rule runs a command"
		}
		return l, nil
	}
	l, replaced, missing := resolveReplaces(l, known)
	if word := ev.unsupported(l); l.Kind == Statement && word != "" {
		if ev.IsReply || len(replaced) > 0 { // the quote alone may lack context, or lose part of the old fact
			l.Doubt = fmt.Sprintf("%q is not in what you said", word)
		} else {
			l.Text = l.Quote
		}
	}
	l.Objection = cmp.Or(l.Objection, ev.objection(l, known, missing))
	l.Doubt = cmp.Or(doubtOfRemoval(l, replaced), l.Doubt, ev.doubt(l))
	return l, replaced
}

// doubtOfRemoval keeps what the user said of themselves from being overruled by anything but the user.
func doubtOfRemoval(l Lesson, replaced []memory.Fact) string {
	for _, f := range replaced {
		switch {
		case f.Target == memory.Tone && l.Kind != Statement:
			return "it takes a line out of the soul"
		case f.Target == memory.User && l.Kind == Finding:
			return "a review would change what you said of yourself"
		}
	}
	return ""
}

func (ev Evidence) objection(l Lesson, known []memory.Fact, missing string) string {
	// A fact known for one project can still be learned for all of them.
	isKnown := func(f memory.Fact) bool {
		return words.Same(f.Text, l.Text) && (f.Target != memory.Project || l.Scope == Project)
	}
	switch {
	case l.Skill != nil:
		return ""
	case l.Text == "" && len(l.Replaces) == 0 && missing == "":
		return "it has no text"
	case l.Text != "" && targets[l.Scope] == "":
		return "it does not say where it belongs"
	case missing != "" && l.Kind != Statement: // a statement holds even if it replaces nothing
		return fmt.Sprintf("no one entry of memory matches %q", text.Excerpt(missing, 80))
	case len(l.Replaces) == 0 && slices.ContainsFunc(known, isKnown):
		return "it is known already"
	case (l.Kind == Statement || l.Kind == Finding && l.Scope.isPersonal()) && !quotes(ev.Said, l.Quote):
		return "only the user's own words can say who they are or what they want, and the quote is not theirs"
	}
	return ""
}

func (ev Evidence) doubt(l Lesson) string {
	switch {
	case l.Kind == Statement:
		return ""
	case l.Kind == Tidying && len(l.Replaces) > 0:
		if word := ev.unsupported(l); word != "" {
			return fmt.Sprintf("%q is not in the entries that it replaces", word)
		}
		return ""
	case ev.Unproven != "" && !l.Scope.isPersonal():
		return "unverified: " + ev.Unproven
	case !quotes(ev.Said, l.Quote) && !quotes(ev.Seen, l.Quote):
		return "it quotes nothing that was said or seen"
	case l.Scope.isPersonal() && !quotes(ev.Said, l.Quote):
		return "it does not rest on your own words"
	}
	for _, name := range slices.Sorted(maps.Keys(ev.Transient)) {
		if words.Contains(l.wording(), name) {
			return ev.Transient[name] + ", which may pass"
		}
	}
	return ""
}

// unsupported returns a number, path or address in the lesson's text that its sources do not have.
func (ev Evidence) unsupported(l Lesson) string {
	sources := slices.Concat([]string{l.Quote}, l.Replaces, ev.Said, ev.Seen)
	for _, word := range specific().FindAllString(l.Text, -1) {
		if !quotes(sources, word) {
			return word
		}
	}
	return ""
}

var specific = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w+(?:[./@:]+\w+)+|\w*[\d_]\w*`) })

func quotes(sources []string, quote string) bool {
	return slices.ContainsFunc(sources, func(source string) bool { return words.Contains(source, quote) })
}
