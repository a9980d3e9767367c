package file

import (
	"encoding/json"
	"errors"
	"io/fs"

	"hermes/pkg/internal/text"
)

const jsonLimit = 256 << 20

// ReadJSON reads a file of our own state into v, which it leaves alone if there is no file.
func ReadJSON(path string, v any) error {
	b, err := Read(path, jsonLimit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return json.Unmarshal(b, v)
}

// WriteJSON replaces a private file with v.
func WriteJSON(path string, v any) error {
	line, err := text.JSONLine(v)
	if err != nil {
		return err
	}
	return Replace(path, line, 0o600)
}
