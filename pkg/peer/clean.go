package peer

import (
	"bytes"
	"encoding/json"
	"strings"

	"hermes/pkg/home"
	"hermes/pkg/internal/text"
	"hermes/pkg/llm"
	"hermes/pkg/peer/internal/redact"
)

// What is kept of a text, in bytes. Of a longer one the middle is left out.
const (
	maxSpeech = 1 << 20
	maxTool   = 16 << 10 // a result, or one argument of a call
)

// A cleaner takes the secrets out of texts, and bounds their size.
type cleaner struct {
	home      *home.Home
	shortened bool
}

// clean makes m fit for the home, and reports whether that shortened it.
func clean(h *home.Home, m *llm.Message) (shortened bool) {
	c := &cleaner{home: h}
	switch {
	case m.Role == llm.ToolRole:
		m.Content = c.text(m.Content, maxTool)
	case m.Typed != "":
		data := strings.TrimPrefix(m.Content, m.Typed)
		m.Typed = c.text(m.Typed, maxSpeech)
		m.Content = m.Typed + c.text(data, maxSpeech)
	default:
		m.Content = c.text(m.Content, maxSpeech)
	}
	for i, call := range m.ToolCalls {
		m.ToolCalls[i].Arguments = c.arguments(call.Arguments)
	}
	return c.shortened
}

// text redacts before the final cut, which could leave half a secret. The first cut
// only saves time: its seam is in the part that the second leaves out.
func (c *cleaner) text(s string, limit int) string {
	c.shortened = c.shortened || len(s) > limit
	s = text.Abridge(c.home.Redact(s), 2*limit)
	return text.Abridge(redact.Text(s), limit)
}

// arguments returns a JSON object, as providers demand. Any other input becomes its only
// field, and so does one that would take too much memory to decode.
func (c *cleaner) arguments(raw json.RawMessage) json.RawMessage {
	var object map[string]any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if len(raw) > maxSpeech || decoder.Decode(&object) != nil || object == nil {
		object = map[string]any{"input": c.text(string(raw), maxTool)}
	}
	encoded, _ := json.Marshal(c.value("", object)) // it came from JSON
	return c.home.RedactJSON(encoded)
}

func (c *cleaner) value(key string, v any) any {
	switch v := v.(type) {
	case map[string]any:
		for key, item := range v {
			v[key] = c.value(key, item)
		}
	case []any:
		for i, item := range v {
			v[i] = c.value(key, item)
		}
	case string: // its key may be all that shows a password
		return strings.TrimPrefix(c.text(key+": "+v, maxTool), key+": ")
	}
	return v
}
