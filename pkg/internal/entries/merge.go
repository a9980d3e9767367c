package entries

import (
	"slices"
)

// Merge does to f what turned before into after. If an entry that has to go is
// no longer there, it returns that entry, and f is of no further use.
func (f *File) Merge(before, after *File) (missing string) {
	old, want := before.Texts(), after.Texts()
	gone := slices.DeleteFunc(slices.Clone(old), after.Has)
	for _, s := range gone {
		for _, grown := range f.Texts() {
			if !f.Has(s) && !before.Has(grown) {
				f.Detach(grown, s)
			}
		}
		if !f.Has(s) {
			return s
		}
	}
	next := ""
	if len(gone) > 0 {
		next = gone[len(gone)-1]
	}
	for i, s := range slices.Backward(want) {
		if !before.Has(s) {
			if i < len(old) && slices.Contains(gone, old[i]) && before.Has(next) {
				next = old[i] // a replacement goes where its original is
			}
			f.insertBefore(next, s)
		}
		if f.Has(s) {
			next = s
		}
	}
	for _, s := range gone {
		f.Remove(s)
	}
	return ""
}
