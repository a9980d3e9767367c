// Package draft has a model turn a lesson into a rule, and tests the rule before anyone relies on it.
package draft

import (
	"cmp"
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
	Bad, Good       string
	When, Code      frontmatter.Words
	Files, Deny     list
	part            `yaml:",inline"`
	Require, Forbid string
	Check           string
	Min, Max        int
	Always          bool // the lesson is about every answer, so no work is unrelated to it
}

// A part says which things in the work are judged. The zero part is the whole work.
type part struct{ Within, Each string }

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
// A draft that fails a test is made again. If the last one fails, the error is a Failure.
func (d *Drafter) Rule(ctx context.Context, lesson, project string) (*rule.Rule, error) {
	if len(lesson) > maxLessonBytes {
		return nil, ErrUncheckable
	}
	req := fewshot.Request("rule-draft")
	req.Messages = append(req.Messages, llm.Message{Role: llm.User, Content: lesson})
	if d.Small {
		req.Temperature = new(0.0)
	}
	var earlier error // why the last draft failed
	for tries := 1; ; tries++ {
		reply, err := d.Complete(ctx, req)
		if errors.Is(err, llm.ErrEmpty) || errors.Is(err, llm.ErrCutOff) {
			return nil, cmp.Or(earlier, ErrUncheckable)
		} else if err != nil {
			return nil, err
		}
		r, err := d.accept(ctx, reply.Message.Content, rule.Rule{Name: rule.NameFor(lesson), Text: lesson, Project: project})
		if errors.Is(err, ErrUncheckable) {
			return nil, cmp.Or(earlier, err)
		}
		failure, failed := errors.AsType[Failure](err)
		if !failed || tries == maxDrafts {
			return r, err
		}
		earlier = failure
		if d.Small { // told what was wrong, it only gives up, so it gets a fresh try
			req.Temperature = new(0.7)
			continue
		}
		req.Messages = append(req.Messages,
			llm.Message{Role: llm.Assistant, Content: text.Head(reply.Message.Content, 2000)},
			llm.Message{Role: llm.User, Content: share.Prompt("rule-draft-again", "why", string(failure))})
	}
}

// parse reads an answer, or returns ErrUncheckable if it has no proposal.
func parse(answer string) (p proposal, err error) {
	if strings.HasPrefix(strings.TrimSpace(answer), "```") {
		answer = fence.Code(answer)
	}
	if !strings.Contains(answer, "good:") && !strings.Contains(answer, "check:") {
		return p, ErrUncheckable
	}
	if err := yaml.Unmarshal([]byte(answer), &p); err != nil {
		return p, Failure(share.Prompt("rule-draft-unreadable", "error", err.Error()))
	}
	return p, nil
}

// accept returns r, completed from the model's answer, if that passes the tests.
func (d *Drafter) accept(ctx context.Context, answer string, r rule.Rule) (*rule.Rule, error) {
	p, err := parse(answer)
	if last := strings.LastIndexByte(strings.TrimSpace(answer), '\n'); err != nil && d.Small && last > 0 {
		p, err = parse(answer[:last]) // without the afterthought
	}
	if err != nil {
		return nil, err
	}
	if d.Small {
		if mended := d.mend(ctx, p, r); mended != nil {
			return mended, nil
		}
	}
	return d.build(ctx, p, r)
}

// build gives r the keys of a proposal, and tests it.
func (d *Drafter) build(ctx context.Context, p proposal, r rule.Rule) (*rule.Rule, error) {
	r.When, r.Code, r.Files, r.Deny = p.When, p.Code, p.Files, p.Deny
	r.Within, r.Each, r.Min, r.Max = p.Within, p.Each, p.Min, p.Max
	r.Require, r.Forbid, r.Check = p.Require, p.Forbid, p.Check
	if len(r.Code) > 0 {
		r.Counterexample, r.Example = p.Bad, p.Good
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
