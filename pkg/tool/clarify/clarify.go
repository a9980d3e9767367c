// Package clarify lets the model put a question to the user.
package clarify

import (
	"context"

	"hermes/pkg/agent"
	"hermes/pkg/run/ask"
)

type args struct {
	Question string
	Choices  []string
}

// New returns the tool.
func New(user ask.Func) agent.Tool {
	return agent.NewTool("clarify", func(ctx context.Context, a args) (string, error) {
		return user(ctx, ask.Question{Text: a.Question, Choices: a.Choices})
	})
}
