package entries

import (
	"slices"
	"strings"
)

// headingLines returns the lines, from 0, of the headings that are part of no entry.
func (f *File) headingLines() (lines []int) {
	for i, line := range f.lines {
		if isHeading(line) && !slices.ContainsFunc(f.entries, func(e Entry) bool { return e.Line <= i+1 && i < e.end }) {
			lines = append(lines, i)
		}
	}
	return lines
}

// Headings returns the headings that are part of no entry.
func (f *File) Headings() (headings []string) {
	for _, i := range f.headingLines() {
		headings = append(headings, strings.TrimSpace(f.lines[i]))
	}
	return headings
}

// sections is headingLines without the file's title: a first heading that is alone on the top level.
func (f *File) sections() []int {
	lines := f.headingLines()
	isTop := func(i int) bool { return strings.HasPrefix(f.lines[i], "# ") }
	if len(lines) > 0 && isTop(lines[0]) && !slices.ContainsFunc(lines[1:], isTop) {
		return lines[1:]
	}
	return lines
}

// InSeveralSections reports whether s stands under more than one heading, and so means more than one thing.
func (f *File) InSeveralSections(s string) bool {
	sections, under := f.sections(), map[int]bool{}
	for _, e := range f.entries {
		if e.Text == s {
			section, _ := slices.BinarySearch(sections, e.Line)
			under[section] = true
		}
	}
	return len(under) > 1
}
