// Package todo gives the model a plan that outlives compaction and resuming.
package todo

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"hermes/pkg/agent"
	"hermes/pkg/session"
)

const (
	name     = "todo"
	maxItems = 200
)

var statuses = []string{"pending", "in_progress", "completed", "cancelled"}

type item struct {
	ID              any
	Content, Status string
}

type list []item

// New returns the tool, with the list as the earlier events of the session left it.
func New(history []session.Event) agent.Tool {
	l := &list{}
	tool := agent.NewTool(name, l.update)
	tool.State = l.String
	for _, e := range history {
		if !e.IsMessage() {
			continue
		}
		for _, call := range e.ToolCalls {
			if call.Name == name {
				_, _ = tool.Run(context.Background(), call.Arguments) // what failed then changes nothing now
			}
		}
	}
	return tool
}

type args struct {
	Todos []item
	Merge bool // as in the Python original: change the items with these ids
}

func (l *list) update(_ context.Context, a args) (string, error) {
	next := slices.Clone(*l)
	if a.Todos != nil && !a.Merge {
		next = nil
	}
	for _, it := range a.Todos {
		if it.Status != "" && !slices.Contains(statuses, it.Status) {
			return "", fmt.Errorf("there is no status %q", it.Status)
		}
		i := slices.IndexFunc(next, func(old item) bool { return it.ID != nil && fmt.Sprint(old.ID) == fmt.Sprint(it.ID) })
		if i < 0 {
			i = len(next)
			next = append(next, item{ID: it.ID, Status: "pending"})
		}
		next[i].Content = cmp.Or(it.Content, next[i].Content)
		next[i].Status = cmp.Or(it.Status, next[i].Status)
	}
	if len(next) > maxItems {
		return "", fmt.Errorf("a list can have %d items at most", maxItems)
	}
	*l = next
	return cmp.Or(l.String(), "the list is empty"), nil
}

func (l *list) String() string {
	var b strings.Builder
	for _, it := range *l {
		fmt.Fprintf(&b, "[%s] %s\n", it.Status, strings.Join(strings.Fields(it.Content), " "))
	}
	return b.String()
}

// Items yields the status and the text of each item in a result of the tool.
func Items(result string) iter.Seq2[string, string] {
	return func(yield func(status, content string) bool) {
		for line := range strings.Lines(result) {
			status, content, _ := strings.Cut(strings.TrimPrefix(line, "["), "] ")
			if slices.Contains(statuses, status) && !yield(status, strings.TrimSpace(content)) {
				return
			}
		}
	}
}
