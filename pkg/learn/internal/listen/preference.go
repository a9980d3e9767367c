package listen

import "slices"

// StatesPreference reports whether a labelled message says how work is to be done, and not only what is so.
func (m *Message) StatesPreference() bool { return slices.Contains(m.labels, preference) }
