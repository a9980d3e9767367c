package transcript

import (
	"encoding/json"
	"strings"
)

// A block is a part of a message, with the fields of all three agents.
type block struct {
	Type, Text string

	ID, Name         string          // of a call
	Input, Arguments json.RawMessage // Claude Code's name, and pi's

	ToolUseID string `json:"tool_use_id"`
	Content   content
	IsError   bool `json:"is_error"`
}

// content is a list of blocks, which a log may give as a plain string.
type content []block

func (c *content) UnmarshalJSON(b []byte) error {
	if b[0] != '"' {
		return decode(b, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(b, &(*c)[0].Text)
}

// texts leaves out images, reasoning, calls and results.
func (c content) texts() (texts []string) {
	for _, b := range c {
		switch b.Type {
		case "text", "Text", "input_text", "output_text":
			texts = append(texts, b.Text)
		}
	}
	return texts
}

func (c content) text() string { return strings.Join(c.texts(), "\n") }
