package server

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/coder/acp-go-sdk"

	"hermes/pkg/home"
	"hermes/pkg/llm"
	"hermes/pkg/run"
	"hermes/pkg/tool/todo"
)

// How much of a call's output the editor gets. It gets that of a running command anew with each change.
const (
	shownResult  = 64 << 10
	shownRunning = 8 << 10
)

// kinds give editors their icons. Any other tool is of the kind "other".
var kinds = map[string]acp.ToolKind{
	"read_file": acp.ToolKindRead, "skill_view": acp.ToolKindRead, "skills_list": acp.ToolKindRead,
	"write_file": acp.ToolKindEdit, "patch": acp.ToolKindEdit,
	"search_files": acp.ToolKindSearch, "session_search": acp.ToolKindSearch, "web_search": acp.ToolKindSearch,
	"terminal": acp.ToolKindExecute, "process": acp.ToolKindExecute,
	"web_extract": acp.ToolKindFetch,
	"todo":        acp.ToolKindThink,
}

// A call is a tool call that the editor has been told of.
type call struct {
	id    acp.ToolCallId
	tool  string
	title string
	kind  acp.ToolKind
	path  string // absolute, of the file that it reads or edits
	done  bool

	hasTerminal bool
}

// newCallID is unique in a session, as the protocol wants. Some model servers use the same ids in every reply.
func newCallID() acp.ToolCallId { return acp.ToolCallId(rand.Text()) }

func newCall(tool string, arguments json.RawMessage, dir string) *call {
	var args struct {
		Action, Command, Pattern, Path, Query, Question, Name, Goal, Content string
		URLs                                                                 []string
	}
	_ = json.Unmarshal(arguments, &args) // what is no text stays out of the title
	subject := cmp.Or(args.Command, args.Pattern, args.Path, args.Query, args.Question, args.Name, args.Goal, strings.Join(args.URLs, " "), args.Content)
	c := &call{id: newCallID(), tool: tool, title: titleOf(tool + " " + args.Action + " " + subject), kind: cmp.Or(kinds[tool], acp.ToolKindOther)}
	if tool == "terminal" && args.Command != "" { // whole, since an editor may ask for approval with the title alone
		c.title = args.Command
	}
	if args.Path != "" && (tool == "read_file" || c.kind == acp.ToolKindEdit) {
		c.path = home.Expand(args.Path)
		if !filepath.IsAbs(c.path) {
			c.path = filepath.Join(dir, c.path)
		}
	}
	return c
}

func (v *view) showCall(c *call, arguments json.RawMessage) {
	started := &acp.SessionUpdateToolCall{ToolCallId: c.id, Title: c.title, Kind: c.kind, Status: acp.ToolCallStatusPending, RawInput: arguments}
	if c.path != "" {
		started.Locations = []acp.ToolCallLocation{{Path: c.path}}
	}
	if c.kind == acp.ToolKindExecute && v.hasTerminals() {
		started.Meta = c.openTerminal()
	}
	v.send(acp.SessionUpdate{ToolCall: started})
}

func (v *view) startCall(u run.Update) {
	c := newCall(u.Tool, u.Arguments, v.dir())
	v.calls[u.CallID] = c
	v.showCall(c, u.Arguments)
}

func (v *view) updateCall(u run.Update) {
	c := v.calls[u.CallID]
	if u.Kind == run.KindOutput {
		c = v.running
	}
	if c == nil {
		return
	}
	switch u.Kind {
	case run.KindRunning:
		v.running = c
		v.send(acp.UpdateToolCall(c.id, acp.WithUpdateStatus(acp.ToolCallStatusInProgress)))
	case run.KindOutput:
		v.send(acp.UpdateToolCall(c.id, c.output([]string{lastPart(u.Text, shownRunning)}, nil)))
	case run.KindResult:
		v.finishCall(c, u)
	case run.KindDiff:
		if hunks := parseDiff(u.Diff); hunks != nil && c.path != "" {
			changed := []acp.ToolCallLocation{{Path: c.path, Line: new(int64(hunks[0].line))}}
			v.send(acp.UpdateToolCall(c.id, acp.WithUpdateContent(diffContent(c.path, hunks)), acp.WithUpdateLocations(changed)))
		}
	}
}

func (v *view) finishCall(c *call, result run.Update) {
	c.done = true
	status := acp.ToolCallStatusCompleted
	if result.Error != "" {
		status = acp.ToolCallStatusFailed
	}
	var texts []string
	for _, text := range []string{result.Text, result.Error} {
		if text != "" {
			texts = append(texts, abridge(text, shownResult))
		}
	}
	v.send(acp.UpdateToolCall(c.id, acp.WithUpdateStatus(status), c.output(texts, result.Images)))
	if c.tool == "todo" && result.Error == "" {
		v.send(plan(result.Text))
	}
}

// output replaces what the editor shows under the call.
func (c *call) output(texts []string, images []llm.Attachment) acp.ToolCallUpdateOpt {
	if c.hasTerminal && len(texts) > 0 {
		return c.inTerminal(strings.Join(texts, "\n"))
	}
	content := []acp.ToolCallContent{}
	for _, text := range texts {
		content = append(content, codeContent(text))
	}
	for _, image := range images {
		content = append(content, acp.ToolContent(acp.ImageBlock(base64.StdEncoding.EncodeToString(image.Data), image.MediaType)))
	}
	return acp.WithUpdateContent(content)
}

// plan returns the to-do list in a result of that tool, less what is cancelled, for which the protocol has no status.
func plan(result string) acp.SessionUpdate {
	entries := []acp.PlanEntry{}
	for status, content := range todo.Items(result) {
		if status != "cancelled" {
			entries = append(entries, acp.PlanEntry{Content: content, Status: acp.PlanEntryStatus(status), Priority: acp.PlanEntryPriorityMedium})
		}
	}
	return acp.UpdatePlan(entries...)
}

func codeContent(text string) acp.ToolCallContent {
	return acp.ToolContent(acp.TextBlock(codeBlock("", text)))
}
