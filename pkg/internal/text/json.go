package text

import (
	"bytes"
	"encoding/json"
)

// JSONLine returns v as a line of JSON in which grep still finds <, > and &.
func JSONLine(v any) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return b.Bytes(), err
}
