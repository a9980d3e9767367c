package transcript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
)

// codex is the format of Codex. Up to 0.146 speech is in the events user_message and
// agent_message, and since then in item_completed. The response items repeat it among
// injected instructions, so only calls and results are taken from those.
type codex struct {
	model string
	last  codexSpeech
}

type codexSpeech struct {
	fromUser bool
	text     string
	isItem   bool
}

type codexLine struct {
	Timestamp, Type string
	Payload         struct {
		Type, ID, Cwd, Model string
		Source               json.RawMessage // a word, or an object that describes a subagent
		ThreadSource         string          `json:"thread_source"`

		Message string
		Item    struct {
			Type    string
			Content content
		}

		CallID                 string `json:"call_id"`
		Name, Arguments, Input string
		Action                 json.RawMessage
		Output                 content
	}
}

func (c *codex) read(t *Transcript, line []byte) error {
	var l codexLine
	if err := decode(line, &l); err != nil {
		return err
	}
	t.at(l.Timestamp)
	p := &l.Payload
	switch l.Type + " " + p.Type {
	case "session_meta ":
		if t.ID == "" {
			source := string(p.Source)
			t.Delegated = bytes.Contains(p.Source, []byte(`"subagent"`)) || p.ThreadSource == "subagent"
			t.Scripted = source == `"exec"` || source == `"mcp"` || cmp.Or(p.ThreadSource, "user") != "user"
		}
		t.begin(p.ID, p.Cwd)
	case "turn_context ":
		c.model = p.Model
		t.moveTo(p.Cwd)
	case "event_msg user_message", "event_msg agent_message":
		c.say(t, codexSpeech{fromUser: p.Type == "user_message"}, p.Message)
	case "event_msg item_completed":
		if p.Item.Type == "UserMessage" || p.Item.Type == "AgentMessage" {
			c.say(t, codexSpeech{fromUser: p.Item.Type == "UserMessage", isItem: true}, p.Item.Content.texts()...)
		}
	case "response_item function_call":
		t.call(p.CallID, p.Name, json.RawMessage(p.Arguments))
	case "response_item custom_tool_call":
		t.call(p.CallID, p.Name, json.RawMessage(p.Input))
	case "response_item local_shell_call":
		t.call(p.CallID, "local_shell", p.Action)
	case "response_item function_call_output", "response_item custom_tool_call_output":
		t.result(p.CallID, p.Output.text(), false)
	}
	return nil
}

// say divides each block by itself, so that what one leaves open cannot hide or swallow the next.
func (c *codex) say(t *Transcript, s codexSpeech, blocks ...string) {
	s.text = strings.Join(blocks, "\n")
	if c.last == (codexSpeech{s.fromUser, s.text, !s.isItem}) { // the same message, in the other form
		c.last = codexSpeech{}
		return
	}
	c.last = s
	if !s.fromUser {
		t.answer(s.text, c.model)
		return
	}
	var whole prompt
	for _, text := range blocks {
		p := codexPrompt(text)
		whole.words += p.words
		whole.data += p.data
	}
	t.user(whole, false)
}

func codexPrompt(text string) prompt {
	if strings.HasPrefix(text, "# AGENTS.md instructions") {
		const closing = "</INSTRUCTIONS>"
		end := strings.LastIndex(text, closing)
		if end < 0 { // the user may have typed this, so it is kept but not learned from
			return divide(text).asData()
		}
		text = text[end+len(closing):]
	}
	if !strings.HasPrefix(strings.TrimSpace(text), "#") {
		return divide(text)
	}
	// Editors put the open files and the selection first, under headings of their own.
	for _, heading := range []string{"## My request for Codex:", "## My request:"} {
		if at := strings.LastIndex(text, heading); at >= 0 {
			p := divide(text[at+len(heading):])
			p.data = text[:at] + p.data
			return p
		}
	}
	return divide(text)
}
