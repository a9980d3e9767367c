package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"

	"hermes/pkg/run/ask"
	"hermes/share"
)

// ask puts a question to the user. It gives up when the turn is cancelled, even if the editor never answers.
func (v *view) ask(ctx context.Context, q ask.Question) (string, error) {
	v.mu.Lock()
	turn, stopTurn, about := v.turn, v.stopTurn, v.calls[q.CallID]
	v.mu.Unlock()
	if turn == nil { // a command in the background is asking
		return "", ask.ErrNobody
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(turn, cancel)()

	if len(q.Rules) == 0 && !q.Closed {
		return v.elicit(ctx, q, about)
	}
	answer, err := v.requestPermission(ctx, q, about)
	if errors.Is(err, errCancelled) {
		stopTurn() // or the model would be asked again before session/cancel arrives
	}
	return answer, err
}

func (v *view) requestPermission(ctx context.Context, q ask.Question, about *call) (string, error) {
	if about == nil { // the protocol asks only about calls
		about = &call{id: newCallID(), title: titleOf(q.Text), kind: acp.ToolKindOther}
		v.showCall(about, nil)
		defer v.send(acp.UpdateToolCall(about.id, acp.WithUpdateStatus(acp.ToolCallStatusCompleted)))
	}
	options := permissionOptions(q)
	resp, err := v.conn.RequestPermission(ctx, acp.RequestPermissionRequest{SessionId: v.id, Options: options, ToolCall: question(q, about)})
	if err != nil {
		return "", err
	}
	if resp.Outcome.Selected == nil {
		return "", errCancelled
	}
	chosen := resp.Outcome.Selected.OptionId
	if !slices.ContainsFunc(options, func(o acp.PermissionOption) bool { return o.OptionId == chosen }) {
		return "", fmt.Errorf("the editor chose %q, which is not among the options", chosen) // other words would count as the user's
	}
	return string(chosen), nil
}

// question returns a call with all that the user needs to judge it.
func question(q ask.Question, about *call) acp.ToolCallUpdate {
	title := about.title
	var content []acp.ToolCallContent
	if hunks := parseDiff(q.Detail); hunks != nil && about.kind == acp.ToolKindEdit {
		content = diffContent(about.path, hunks)
	} else if q.Detail != "" {
		content = append(content, codeContent(q.Detail))
	}
	if about.tool == "delegate_task" && len(q.Rules) > 0 { // the question is about a step of it
		title += ": " + titleOf(q.Detail)
	}
	content = append(content, acp.ToolContent(acp.TextBlock(q.Text)))
	return acp.ToolCallUpdate{ToolCallId: about.id, Title: acp.PatchSet(title), Kind: acp.PatchSet(about.kind), Content: acp.PatchSet(content)}
}

// permissionOptions have the answers as their ids. Of a closed question's choices, the first means yes.
func permissionOptions(q ask.Question) (options []acp.PermissionOption) {
	if len(q.Rules) > 0 {
		rules := strings.Join(q.Rules, ", ")
		return []acp.PermissionOption{
			{OptionId: ask.Once, Kind: acp.PermissionOptionKindAllowOnce, Name: "Allow once"},
			{OptionId: ask.Session, Kind: acp.PermissionOptionKindAllowAlways, Name: "Allow for this session: " + rules},
			{OptionId: ask.Always, Kind: acp.PermissionOptionKindAllowAlways, Name: "Always allow: " + rules},
			{OptionId: ask.No, Kind: acp.PermissionOptionKindRejectOnce, Name: "Reject"},
		}
	}
	kind := acp.PermissionOptionKindAllowOnce
	for _, choice := range q.Choices {
		options = append(options, acp.PermissionOption{OptionId: acp.PermissionOptionId(choice), Kind: kind, Name: choice})
		kind = acp.PermissionOptionKindRejectOnce
	}
	return options
}

// elicit asks an open question in a form. If the editor has none, the model is told to ask in its reply.
func (v *view) elicit(ctx context.Context, q ask.Question, about *call) (string, error) {
	if v.editor.Elicitation == nil || v.editor.Elicitation.Form == nil {
		return "", errors.New(share.Prompt("ask-in-reply"))
	}
	field := &acp.ElicitationPropertySchemaString{Type: "string", Title: new("Answer")}
	if q.Choices != nil {
		field.Description = new("Such as: " + strings.Join(q.Choices, "; "))
	}
	form := &acp.CreateElicitationForm{
		Mode: "form", Message: q.Text, Session: &acp.ElicitationSessionScope{SessionId: v.id},
		RequestedSchema: acp.ElicitationSchema{
			Type: acp.ElicitationSchemaTypeObject, Required: []string{"answer"},
			Properties: map[string]acp.ElicitationPropertySchema{"answer": {String: field}},
		},
	}
	if about != nil {
		form.Session.ToolCallId = &about.id
	}
	resp, err := v.conn.CreateElicitation(ctx, acp.CreateElicitationRequest{Form: form})
	if err != nil {
		return "", err
	}
	if resp.Accept == nil || resp.Accept.Content["answer"].String == nil {
		return "", errors.New("the user gave no answer")
	}
	return string(*resp.Accept.Content["answer"].String), nil
}
