package learn

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"hermes/pkg/agent"
	"hermes/pkg/exit"
	"hermes/pkg/llm"
	"hermes/pkg/memory"
)

// attempts are how a reviewer's calls to save something went.
type attempts struct {
	settled bool // one was saved, known already, held or refused
	botched bool // one failed, or went to a note, which no prompt carries
}

// watch returns tools, of which those that write now report to a.
func (a *attempts) watch(tools []agent.Tool) []agent.Tool {
	watched := slices.Clone(tools)
	for i, tool := range tools {
		if tool.Name != "memory" && tool.Name != "skill_manage" {
			continue
		}
		watched[i].Run = func(ctx context.Context, args json.RawMessage) (string, error) {
			out, err := tool.Run(ctx, args)
			lasting := tool.Name != "memory" || remembers(llm.ToolCall{Name: tool.Name, Arguments: args})
			if lasting && (err == nil || exit.Of(err) == exit.Refused) {
				a.settled = true
			} else {
				a.botched = true
			}
			return out, err
		}
	}
	return watched
}

// decided reports whether the model settled the matter, or said that there was
// nothing to save. Small ones tend to carry on the session, or to botch the call.
func (a *attempts) decided(messages []llm.Message) bool {
	return a.settled || !a.botched && slices.ContainsFunc(messages, func(m llm.Message) bool {
		return m.Role == llm.Assistant && strings.Contains(strings.ToLower(m.Content), "nothing")
	})
}

// propose leaves it to the user whether their own words are a lasting rule.
func (r *reviewer) propose(words string) {
	for _, t := range memory.Targets() {
		if f, err := r.memory.Read(t); err == nil && slices.ContainsFunc(f.Entries, func(e memory.Entry) bool { return e.Text == words }) {
			return
		}
	}
	r.memory.Journal.Grounds.Doubt = "the reviewer did not say whether this is a lasting rule"
	_, err := r.memory.Apply(memory.User, "your own words", memory.Op{Action: memory.Add, Text: words})
	if err != nil && exit.Of(err) != exit.Refused { // which it is when held, or turned down before
		r.home.Warnf("%q was not proposed: %v", words, err)
	}
}
