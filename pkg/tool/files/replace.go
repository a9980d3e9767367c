package files

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"

	"hermes/pkg/internal/text"
)

// replace returns the edits that put to in place of from in s. If from is not
// there to the byte, whole lines are matched without regard to the space round
// them, which models misremember. What an error quotes of s goes through redact.
func replace(s, from, to string, all bool, redact func(string) string) ([]text.Edit, error) {
	var edits []text.Edit
	for at := 0; from != "" && strings.Contains(s[at:], from); at = edits[len(edits)-1].End {
		start := at + strings.Index(s[at:], from)
		edits = append(edits, text.Edit{Start: start, End: start + len(from), New: to})
	}
	if edits != nil && !all && strings.LastIndex(s, from) != edits[0].Start { // also where two overlap
		return nil, ambiguous(max(2, len(edits)))
	} else if edits != nil {
		return edits, checkTabs(splitLines(s), to)
	}

	lines, wanted := splitLines(s), splitLines(from)
	found := findLines(lines, wanted)
	switch {
	case len(found) == 0 || strings.TrimSpace(from) == "":
		return nil, nearMiss(splitLines(redact(s)), splitLines(redact(from)))
	case len(found) > 1 && !all:
		return nil, ambiguous(len(found))
	}
	unit, start, counted := indentUnit(lines), 0, 0
	for _, i := range found {
		matched := lines[i : i+len(wanted)]
		replacement, ok := adapt(text.Decode([]byte(to)), wanted, matched, unit)
		if !ok {
			return nil, fmt.Errorf("old_string matches at line %d only if indentation is ignored, and it is not clear how the new lines "+
				"should be indented; use the file's own indentation, as in %q", i+1, redact(strings.Join(matched[:min(len(matched), 5)], "")))
		}
		start += len(strings.Join(lines[counted:i], ""))
		counted = i
		edit := text.Edit{Start: start, End: start + len(strings.Join(matched, "")), New: replacement}
		if !strings.HasSuffix(from, "\n") && strings.HasSuffix(s[:edit.End], "\n") {
			edit.End--
		}
		edits = append(edits, edit)
	}
	return edits, nil
}

func splitLines(s string) []string { return slices.Collect(strings.Lines(s)) }

func findLines(lines, wanted []string) (found []int) {
	for i := 0; len(wanted) > 0 && i+len(wanted) <= len(lines); i++ {
		if slices.EqualFunc(lines[i:i+len(wanted)], wanted, sameLine) {
			found = append(found, i)
			i += len(wanted) - 1
		}
	}
	return found
}

func sameLine(a, b string) bool { return strings.Trim(a, " \t\n") == strings.Trim(b, " \t\n") }

func ambiguous(n int) error {
	return fmt.Errorf("old_string occurs %d times; include more of the lines round it, or set replace_all", n)
}

// adapt returns the text to put in place of the lines actual, which the model
// quoted as wanted. A line that the model left as it was stays as the file has it.
func adapt(to string, wanted, actual []string, unit string) (_ string, ok bool) {
	withoutEnds := func(lines []string) []string {
		bare := slices.Clone(lines)
		for i := range bare {
			bare[i] = strings.TrimSuffix(bare[i], "\n")
		}
		return bare
	}
	replacement := withoutEnds(splitLines(to))
	wanted, actual = withoutEnds(wanted), withoutEnds(actual)
	var out []string
	done := 0
	for _, d := range lcs.DiffLines(wanted, replacement) {
		out = append(out, actual[done:d.Start]...)
		for _, line := range replacement[d.ReplStart:d.ReplEnd] {
			line, ok = reindent(line, wanted, actual, unit)
			if !ok {
				return "", false
			}
			out = append(out, line)
		}
		done = d.End
	}
	joined := strings.Join(append(out, actual[done:]...), "\n")
	if strings.HasSuffix(to, "\n") {
		joined += "\n"
	}
	return joined, true
}

// nearMiss says where the file comes closest to the lines wanted, and how it differs there.
func nearMiss(lines, wanted []string) error {
	at := closest(lines, wanted)
	for i, w := range wanted {
		if at < 0 || at+i >= len(lines) || sameLine(lines[at+i], w) {
			continue
		}
		has, want := strings.TrimSpace(lines[at+i]), strings.TrimSpace(w)
		if has == want { // they differ in some other kind of space
			has, want = strings.Trim(lines[at+i], " \t\n"), strings.Trim(w, " \t\n")
		}
		// old_string may begin or end in the middle of a line.
		if i == 0 && len(wanted) > 1 && strings.HasSuffix(has, want) || i == len(wanted)-1 && i > 0 && strings.HasPrefix(has, want) {
			continue
		}
		if start := strings.Index(has, text.Head(want, 8)); i == 0 && start > 0 {
			has = has[start:]
		}
		return fmt.Errorf("old_string is not in the file. It is closest at line %d, where %s", at+i+1, difference(has, want))
	}
	if at >= 0 {
		return fmt.Errorf("old_string is not in the file. It is closest at line %d, and differs in its spaces or its end; read the file again", at+1)
	}
	return errors.New("old_string is not in the file, nor anything like it; read it and copy the text exactly, without the line numbers")
}

// closest returns the line at which most pairs of letters of wanted are in their lines, or -1 if that is under half.
func closest(lines, wanted []string) int {
	var pairsByLine [][]string
	total := 0
	for _, w := range wanted[:min(len(wanted), 6)] {
		letters := []rune(text.Head(strings.TrimSpace(w), 60))
		var pairs []string
		for i := 1; i < len(letters); i++ {
			pairs = append(pairs, string(letters[i-1:i+1]))
		}
		pairsByLine = append(pairsByLine, pairs)
		total += len(pairs)
	}
	best, most := -1, (total-1)/2
	for at := range lines {
		n := 0
		for i, line := range lines[at:min(len(lines), at+len(pairsByLine))] {
			for _, pair := range pairsByLine[i] {
				if strings.Contains(line, pair) {
					n++
				}
			}
		}
		if n > most {
			best, most = at, n
		}
	}
	return best
}

// difference quotes two texts from shortly before where they part. Characters that only look alike are named.
func difference(has, want string) string {
	common := 0
	for common < min(len(has), len(want)) && has[common] == want[common] {
		common++
	}
	for common > 0 && common < len(has) && !utf8.RuneStart(has[common]) {
		common--
	}
	quote := func(s string) string {
		quoted := fmt.Sprintf("%q", text.Tail(s[:common], 40)+text.Head(s[common:], 80))
		if r, size := utf8.DecodeRuneInString(s[common:]); size > 1 {
			quoted += fmt.Sprintf(" (with %U)", r)
		}
		return quoted
	}
	return fmt.Sprintf("the file has %s and old_string has %s", quote(has), quote(want))
}
