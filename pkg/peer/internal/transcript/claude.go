package transcript

import (
	"slices"
	"strings"
)

// claude is the format of Claude Code.
type claude struct{}

type claudeLine struct {
	Type, SessionID, Timestamp, Cwd string
	Entrypoint                      string
	IsSidechain                     bool
	IsCompactSummary                bool
	IsAPIErrorMessage               bool
	claudeAuthor

	Message struct {
		Model   string
		Content content
	}
	Attachment struct {
		Type, CommandMode string
		Prompt            content
		claudeAuthor
	}
}

// claudeAuthor has the marks of a message in the user's role that Claude Code wrote itself.
type claudeAuthor struct {
	IsMeta       bool
	Origin       struct{ Kind string }
	PromptSource string
	PlanContent  string
}

func (a claudeAuthor) isUser() bool {
	return (a.Origin.Kind == "" || a.Origin.Kind == "human") && a.PromptSource != "system" && a.PlanContent == ""
}

func (claude) read(t *Transcript, line []byte) error {
	var l claudeLine
	if err := decode(line, &l); err != nil {
		return err
	}
	// What the user types during a turn is logged only as an attachment.
	steers := l.Type == "attachment" && l.Attachment.Type == "queued_command" && l.Attachment.CommandMode == "prompt"
	if l.Type != "user" && l.Type != "assistant" && !steers {
		return nil
	}
	if l.IsSidechain {
		t.Delegated = t.ID == ""
		return nil
	}
	t.at(l.Timestamp)
	t.begin(l.SessionID, l.Cwd)
	t.moveTo(l.Cwd)
	t.Delegated = false
	t.Scripted = t.Scripted || strings.HasPrefix(l.Entrypoint, "sdk-")
	switch {
	case l.IsMeta, l.Attachment.IsMeta, l.IsCompactSummary, l.IsAPIErrorMessage, l.Message.Model == "<synthetic>":
	case steers:
		t.user(claudePrompt(l.Attachment.Prompt, l.Attachment.isUser()), true)
	case l.Type == "assistant":
		t.answer(l.Message.Content.text(), l.Message.Model)
		for _, b := range l.Message.Content {
			if b.Type == "tool_use" {
				t.call(b.ID, b.Name, b.Input)
			}
		}
	default:
		isUser := l.isUser()
		for _, b := range l.Message.Content {
			if b.Type == "tool_result" {
				t.result(b.ToolUseID, b.Content.text(), b.IsError)
				isUser = false // text beside a result is the tool's too
			}
		}
		t.user(claudePrompt(l.Message.Content, isUser), false)
	}
	return nil
}

func claudePrompt(c content, isUser bool) prompt {
	isNotice := func(text string) bool { return strings.HasPrefix(text, "[Request interrupted by user") }
	p := divide(slices.DeleteFunc(c.texts(), isNotice)...)
	switch {
	case !isUser:
		return p.asData()
	case !strings.HasPrefix(p.data, "<command-"):
		return p
	}
	// Of a slash command, the user wrote only the arguments.
	if arguments := inner(p.data, "command-args"); arguments != "" {
		return divide(inner(p.data, "command-name") + " " + arguments)
	}
	return prompt{}
}
