package memory

import (
	"strings"

	"hermes/pkg/exit"
	"hermes/pkg/internal/text"
	"hermes/pkg/journal"
)

// admit returns text that is about to be stored as clean UTF-8, or refuses it.
// Only a fragment keeps the space round it, and may be empty.
func (s *Store) admit(words string, fragment bool) (string, error) {
	if len(words) > fileLimit {
		return "", exit.Usage.Errorf("the text is larger than the limit of %d MiB", fileLimit>>20)
	}
	words, line := text.Decode([]byte(words))
	if text.IsBinary(words) {
		return "", exit.Usage.Errorf("the text is binary")
	}
	if line > 0 {
		s.home.Warnf("the text is not UTF-8, so it was read as Windows-1252")
	}
	if !fragment {
		if words = strings.TrimSpace(words); words == "" {
			return "", exit.Usage.Errorf("there is no text to store")
		}
	}
	return words, s.Journal.Screen(words)
}

// open reads a text file for a change, with the form to save it in.
func (s *Store) open(tx *journal.Tx, path string, limit int) (string, text.Form, error) {
	b, err := tx.Read(path)
	if err == nil {
		err = s.vet(path, b, limit)
	}
	content, form := text.Open(b)
	return content, form, err
}

// save writes a file, unless it would then be too large to load.
func save(tx *journal.Tx, path string, b []byte, limit int) error {
	if len(b) > limit {
		return exit.Limit.Errorf("%s would be larger than the limit of %d MiB", path, limit>>20)
	}
	return tx.Write(path, b)
}

// endLine ends the last line of s, if an editor left it open.
func endLine(s string, form text.Form) string {
	if s == "" || strings.HasSuffix(s, "\n") {
		return s
	}
	return s + form.Lines("\n")
}
