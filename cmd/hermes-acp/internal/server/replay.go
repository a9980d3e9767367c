package server

import (
	"encoding/base64"
	"strings"

	"github.com/coder/acp-go-sdk"

	"hermes/pkg/llm"
	"hermes/pkg/run"
	"hermes/pkg/session"
)

// shownData is how much of the files that went with a message is shown again.
const shownData = 2000

// replay shows the logged conversation as it was shown at the time, but for reasoning, which is not logged as text.
func (c *conversation) replay() error {
	events, err := session.Read(c.home, c.session.LogPath())
	if err != nil {
		return err
	}
	defer c.view.endTurn()
	for _, e := range session.Live(events) {
		switch {
		case !e.IsMessage():
		case e.FromUser():
			c.view.endTurn()
			c.replayRequest(e)
		case e.Role == llm.Assistant:
			c.replayReply(e)
		case e.Role == llm.ToolRole:
			c.replayResult(e)
		}
	}
	return nil
}

func (c *conversation) replayRequest(e session.Event) {
	text := e.Words()
	if data := strings.TrimSpace(strings.TrimPrefix(e.Content, text)); data != "" {
		text += "\n\n" + codeBlock("", abridge(data, shownData))
	}
	c.view.send(acp.UpdateUserMessageText(text))
	for _, a := range e.Attachments {
		block := acp.TextBlock("\n\n" + a.Name)
		if strings.HasPrefix(a.MediaType, "image/") {
			block = acp.ImageBlock(base64.StdEncoding.EncodeToString(a.Data), a.MediaType)
		}
		c.view.send(acp.UpdateUserMessage(block))
	}
}

func (c *conversation) replayReply(e session.Event) {
	if e.Content != "" {
		c.view.say(e.Content)
	}
	for _, call := range e.ToolCalls {
		c.view.show(run.Update{Kind: run.KindCall, CallID: call.ID, Tool: call.Name, Arguments: call.Arguments})
	}
}

func (c *conversation) replayResult(e session.Event) {
	if e.Failed {
		c.view.show(run.Update{Kind: run.KindResult, CallID: e.ToolCallID, Error: e.Content})
		return
	}
	c.view.show(run.Update{Kind: run.KindResult, CallID: e.ToolCallID, Text: e.Content, Images: e.Attachments})
	if e.Name == "patch" { // its result is its diff
		c.view.show(run.Update{Kind: run.KindDiff, CallID: e.ToolCallID, Diff: e.Content})
	}
}
