package server

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/coder/acp-go-sdk"

	"hermes/pkg/run"
)

// A view is a session as the editor shows it. It turns the runner's updates into the protocol's.
type view struct {
	conn   *acp.AgentSideConnection
	editor acp.ClientCapabilities
	id     acp.SessionId
	dir    func() string // from which a call's paths start

	mu       sync.Mutex
	turn     context.Context // nil between turns
	stopTurn func()
	held     []notice         // until the next turn: some editors show nothing between turns
	calls    map[string]*call // of this turn, by the model's id
	running  *call            // the latest to begin
	midText  bool             // the last thing shown is text, which more text would join
	newReply bool             // the next text begins a reply
}

type notice struct {
	severity acp.NoticeSeverity
	text     string
}

func newView(conn *acp.AgentSideConnection, editor acp.ClientCapabilities, id acp.SessionId) *view {
	return &view{conn: conn, editor: editor, id: id, calls: map[string]*call{}}
}

// send has no context, since a cancelled turn still reports how its calls ended.
func (v *view) send(u acp.SessionUpdate) {
	_ = v.conn.SessionUpdate(context.Background(), acp.SessionNotification{SessionId: v.id, Update: u}) // a closed stdout ends the command
}

func (v *view) beginTurn(turn context.Context, stop func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.turn, v.stopTurn = turn, stop
	for _, n := range v.held {
		v.showNotice(n)
	}
	v.held = nil
}

// endTurn leaves no call looking as if it still ran.
func (v *view) endTurn() {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, c := range v.calls {
		if !c.done {
			v.finishCall(c, run.Update{Error: "the turn ended before this call did"})
		}
	}
	clear(v.calls)
	v.turn, v.running, v.midText = nil, nil, false
}

func (v *view) show(u run.Update) {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch u.Kind {
	case run.KindWaiting:
		v.newReply = true
	case run.KindText:
		v.showText(u.Delta)
	case run.KindReasoning:
		v.send(acp.UpdateAgentThoughtText(u.Delta))
	case run.KindSteered:
		v.midText = false
		v.send(acp.UpdateUserMessageText(u.Text))
	case run.KindNotice:
		v.showNotice(notice{acp.NoticeSeverityInfo, u.Text})
	case run.KindWarning:
		if u.Restart && !v.newReply { // the protocol cannot take text back
			u.Text += "; the reply above is void, and begins again"
		}
		v.showNotice(notice{acp.NoticeSeverityWarning, u.Text})
	case run.KindCheck:
		v.showCheck(u)
	case run.KindCall:
		v.midText = false
		v.startCall(u)
	default:
		v.updateCall(u)
	}
}

func (v *view) showText(text string) {
	if v.newReply && v.midText {
		text = "\n\n" + text
	}
	v.newReply, v.midText = false, true
	v.send(acp.UpdateAgentMessageText(text))
}

// say shows a paragraph of Hermes's own, such as the output of a command.
func (v *view) say(markdown string) {
	v.show(run.Update{Kind: run.KindWaiting})
	v.show(run.Update{Kind: run.KindText, Delta: markdown})
}

func (v *view) showNotice(n notice) {
	switch {
	case v.turn == nil:
		v.held = append(v.held, n)
	case v.editor.Session != nil && v.editor.Session.Notices != nil:
		v.send(acp.SessionUpdate{Notice: &acp.SessionUpdateNotice{Severity: n.severity, Title: n.text}})
	default:
		v.newReply = true
		v.showText("> Hermes: " + strings.ReplaceAll(n.text, "\n", "\n> "))
		v.newReply = true
	}
}

// showCheck shows a run of --check as a call, which is how editors show a command with its output.
func (v *view) showCheck(u run.Update) {
	v.midText = false
	c := &call{id: newCallID(), title: "check " + u.Detail, kind: acp.ToolKindExecute}
	v.showCall(c, nil)
	if *u.Exit != 0 {
		u.Error = fmt.Sprint(*u.Exit)
	}
	v.finishCall(c, u)
}
