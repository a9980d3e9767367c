package server

import (
	"encoding/json"
	"strings"

	"github.com/coder/acp-go-sdk"

	"hermes/cmd/internal/tty"
)

// Zed shows a command's output only in a terminal. Its extension of the protocol
// gives a call one that runs nothing, and displays what the agent sends.

const resetTerminal = "\x1bc"

func (v *view) hasTerminals() bool { return string(v.editor.Meta["terminal_output"]) == "true" }

// openTerminal gives c a terminal with the call's own id, and returns what announces it.
func (c *call) openTerminal() acp.Meta {
	c.hasTerminal = true
	return acp.Meta{"terminal_info": c.terminalEvent("")}
}

// inTerminal makes text all that c's terminal shows.
func (c *call) inTerminal(text string) acp.ToolCallUpdateOpt {
	data := resetTerminal + strings.ReplaceAll(tty.Safe(text), "\n", "\r\n")
	meta := acp.Meta{"terminal_output": c.terminalEvent(data)}
	if c.done {
		meta["terminal_exit"] = c.terminalEvent("")
	}
	return func(u *acp.SessionToolCallUpdate) {
		u.Content = acp.PatchSet([]acp.ToolCallContent{acp.ToolTerminalRef(string(c.id))})
		u.Meta = acp.PatchSet(meta)
	}
}

func (c *call) terminalEvent(data string) json.RawMessage {
	event, _ := json.Marshal(struct { // strings always encode
		ID   acp.ToolCallId `json:"terminal_id"`
		Data string         `json:"data,omitempty"`
	}{c.id, data})
	return event
}
