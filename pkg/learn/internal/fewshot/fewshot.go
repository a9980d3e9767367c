// Package fewshot reads prompts that come with examples.
package fewshot

import (
	"strings"

	"hermes/pkg/llm"
	"hermes/share"
)

// Request reads a prompt whose examples follow it as turns, each below a line "=== ROLE".
func Request(prompt string) llm.Request {
	parts := strings.Split("\n"+share.Prompt(prompt), "\n=== ")
	req := llm.Request{System: strings.TrimPrefix(parts[0], "\n")}
	for _, turn := range parts[1:] {
		role, content, _ := strings.Cut(turn, "\n")
		req.Messages = append(req.Messages, llm.Message{Role: role, Content: content})
	}
	return req
}
