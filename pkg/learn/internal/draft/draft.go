// Package draft has a model turn a lesson into a rule, and tests the rule before anyone relies on it.
package draft

import (
	"context"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"hermes/pkg/home"
	"hermes/pkg/internal/fence"
	"hermes/pkg/internal/frontmatter"
	"hermes/pkg/internal/rule"
	"hermes/pkg/internal/text"
	"hermes/pkg/learn/internal/fewshot"
	"hermes/pkg/llm"
	"hermes/pkg/policy"
	"hermes/share"
)

const (
	maxDrafts      = 3 // of one rule
	maxLessonBytes = 1000
)

// ErrUncheckable means that no pattern can tell whether work keeps to a lesson.
var ErrUncheckable = errors.New("the lesson cannot be checked")

// A Failure says why the last draft of a rule was not good enough.
type Failure string

func (f Failure) Error() string { return string(f) }

// A Drafter drafts rules with one model.
type Drafter struct {
	Home     *home.Home
	Policy   *policy.Policy // which knows how to match commands
	Complete func(context.Context, llm.Request) (*llm.Reply, error)
	Small    bool
	Past     []Turn // what a rule is tested on, beside the model's samples
}

// A proposal is the model's answer.
type proposal struct {
	Bad, Good             string
	When, Code            frontmatter.Words
	Files, Deny           list
	Each, Require, Forbid string
	Check                 string
	Min, Max              int
}

// A list may be written as its only item.
type list []string

func (l *list) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = list{node.Value}
		return nil
	}
	return node.Decode((*[]string)(l))
}

// Rule returns a tested rule that enforces lesson, in the named project if there is one.
// A draft that fails a test goes back to the model. If the last one does, the error is a Failure.
func (d *Drafter) Rule(ctx context.Context, lesson, project string) (*rule.Rule, error) {
	if len(lesson) > maxLessonBytes {
		return nil, ErrUncheckable
	}
	req := fewshot.Request("rule-draft")
	req.Messages = append(req.Messages, llm.Message{Role: llm.User, Content: lesson})
	if d.Small {
		req.Temperature = new(0.0)
	}
	for tries := 1; ; tries++ {
		reply, err := d.Complete(ctx, req)
		if errors.Is(err, llm.ErrEmpty) || errors.Is(err, llm.ErrCutOff) {
			return nil, ErrUncheckable
		} else if err != nil {
			return nil, err
		}
		r, err := d.accept(ctx, reply.Message.Content, rule.Rule{Name: rule.NameFor(lesson), Text: lesson, Project: project})
		failure, failed := errors.AsType[Failure](err)
		if !failed || tries == maxDrafts {
			return r, err
		}
		req.Messages = append(req.Messages,
			llm.Message{Role: llm.Assistant, Content: text.Head(reply.Message.Content, 2000)},
			llm.Message{Role: llm.User, Content: share.Prompt("rule-draft-again", "why", string(failure))})
		req.Temperature = nil // or it would write the same again
	}
}

// accept returns r, completed from the model's answer, if that passes the tests.
func (d *Drafter) accept(ctx context.Context, answer string, r rule.Rule) (*rule.Rule, error) {
	if strings.HasPrefix(strings.TrimSpace(answer), "```") {
		answer = fence.Code(answer)
	}
	if !strings.Contains(answer, "good:") && !strings.Contains(answer, "check:") {
		return nil, ErrUncheckable
	}
	var p proposal
	if err := yaml.Unmarshal([]byte(answer), &p); err != nil {
		return nil, Failure(share.Prompt("rule-draft-unreadable", "error", err.Error()))
	}
	tested, err := d.build(ctx, p, r)
	if err != nil && d.Small {
		for _, variation := range mendings(p, r.Text) {
			if mended, failed := d.build(ctx, variation, r); failed == nil {
				return mended, nil
			}
		}
	}
	return tested, err
}

// build gives r the keys of a proposal, and tests it.
func (d *Drafter) build(ctx context.Context, p proposal, r rule.Rule) (*rule.Rule, error) {
	r.When, r.Code, r.Files, r.Deny = p.When, p.Code, p.Files, p.Deny
	r.Each, r.Require, r.Forbid, r.Min, r.Max = p.Each, p.Require, p.Forbid, p.Min, p.Max
	r.Check = p.Check
	if len(r.Code) > 0 {
		r.Example = p.Good
	}
	parsed, err := rule.New(d.Home, r)
	if err != nil {
		_, why, _ := strings.Cut(err.Error(), ": ") // after the name of a file that is not there
		return nil, Failure(share.Prompt("rule-draft-unreadable", "error", why))
	}
	if err := d.test(ctx, parsed, p); err != nil {
		return nil, err
	}
	return parsed, nil
}
