package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"hermes/pkg/agent"
	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/learn"
	"hermes/pkg/llm"
	"hermes/pkg/llm/provider"
	"hermes/pkg/prompt"
	"hermes/pkg/run"
	"hermes/pkg/run/ask"
	"hermes/pkg/session"
)

// A Batch puts one request to many records, each in a conversation of its own. They share
// a budget, a log, and the start of their requests. Answer may be called concurrently.
type Batch struct {
	root *Session   // has what is shared, and takes no turn itself
	home *home.Home // the records' view

	request     llm.Message // begins each conversation
	reminder    string      // follows each record
	attachments []llm.Attachment
	digest      string

	mu        sync.Mutex // guards what follows, and the root's log and model
	idle      []*provider.Model
	system    string
	systemDay string
	untrusted bool
}

// OpenBatch is Open for a batch. Its records get no tools unless the spec names some, and nothing is learned from them.
func OpenBatch(ctx context.Context, h *home.Home, spec run.Spec, opts Options, request *prompt.Message) (*Batch, error) {
	if spec.Continue || spec.Resume != "" {
		return nil, exit.Usage.Errorf("each record has a conversation of its own, so none can be continued")
	}
	if spec.Tools == nil && spec.Check != "" {
		return nil, exit.Usage.Errorf("a check judges what tools have done, and records have none without --tools; --schema judges an answer")
	}
	if spec.Tools == nil {
		spec.Tools = []string{}
	}
	opts.Interactive = false
	opts.Ask = oneAtATime(opts.Ask)
	root, err := newSession(h, spec, opts)
	if err != nil {
		return nil, err
	}
	root.spec.Source = session.SourceEach
	root.spec.NoLearn = true
	err = root.open(ctx)
	if err == nil {
		err = root.model.CheckAttachments(request.Attachments)
	}
	if err != nil {
		root.release()
		return nil, err
	}
	b := &Batch{root: root, home: root.home.With(root.home.Warn)}
	if b.home.Log.GetLevel() == zerolog.InfoLevel { // a line for each request would push all else out of var/log
		b.home.Log = b.home.Log.Level(zerolog.WarnLevel)
	}
	if root.model.Local() && !spec.DryRun {
		root.closers = append(root.closers, learn.Pause(root.home))
	}
	b.setRequest(ctx, *request)
	return b, nil
}

func oneAtATime(user ask.Func) ask.Func {
	if user == nil {
		return nil
	}
	var mu sync.Mutex
	return func(ctx context.Context, q ask.Question) (string, error) {
		mu.Lock()
		defer mu.Unlock()
		return user(ctx, q)
	}
}

// setRequest puts all that the records have in common before them, where a provider can cache it.
func (b *Batch) setRequest(ctx context.Context, m prompt.Message) {
	s := b.root
	asked := []any{m.Content, m.Attachments, s.conditions, s.spec.Plan, s.role.Instructions, s.spec.Arguments, s.spec.Check, s.record.Rights.Tools}
	for _, loaded := range s.nextSkills {
		asked = append(asked, loaded.body)
	}
	if len(s.agent.Tools) > 0 {
		asked = append(asked, s.spec.Dir)
	}
	encoded, _ := json.Marshal(asked) // only text and bytes
	b.digest = fmt.Sprintf("%x", sha256.Sum256(encoded))

	s.addBackground(ctx, &m)
	b.request = m.Message
	b.request.Content, b.request.Context = s.home.Redact(m.Content), s.home.Redact(m.Context)
	b.request.Typed = s.home.Redact(m.Typed)
	// These go with the record, since only what the last message has attached is never left out.
	b.attachments, b.request.Attachments = m.Attachments, nil

	withData := prompt.NewMessage(m.Words())
	withData.AddStdin("")
	s.addReminder(withData)
	b.reminder = withData.Context
}

func (b *Batch) message(record string) llm.Message {
	m := prompt.NewMessage("")
	m.AddStdin(record)
	return llm.Message{Role: llm.User, Content: strings.TrimLeft(m.Content, "\n"), Context: b.reminder, Attachments: b.attachments}
}

// Digest changes whenever what is asked does: the words, files, skills, role, schema, check or tools.
func (b *Batch) Digest() string { return b.digest }

// Model returns the PROVIDER/MODEL that the records go to.
func (b *Batch) Model() string { return b.root.Model() }

// MayChange reports whether the records have a tool that does more than read.
func (b *Batch) MayChange() bool {
	return slices.ContainsFunc(b.root.agent.Tools, func(t agent.Tool) bool { return !t.ReadOnly })
}

// Schema returns the schema that answers fit, or nil.
func (b *Batch) Schema() json.RawMessage {
	if b.root.spec.Schema == "" {
		return nil
	}
	return b.root.agent.Checks[0].Schema
}

// Usage returns what all records have spent so far.
func (b *Batch) Usage() llm.Usage { return b.root.Usage() }

// Cost returns what a request would cost in dollars, or nil if there is no price to go by.
func (b *Batch) Cost(u llm.Usage) *float64 { return b.root.model.Cost(u) }

// Preview returns the request for a record. The spec must have DryRun set.
func (b *Batch) Preview(record string) (Preview, error) {
	b.root.agent.Messages = []llm.Message{b.request}
	return b.root.preview(b.message(record))
}

// End logs outcome as the way that the batch ended. No Answer may be under way.
func (b *Batch) End(outcome error) error { return b.root.End(outcome) }

// Answer works on one record, which the log knows by its number n. If the
// error has llm.ErrUnusable in it, other records would fail too.
func (b *Batch) Answer(ctx context.Context, n int, record string) (string, error) {
	model, system, err := b.begin(ctx)
	if err != nil {
		return "", llm.Unusable(err)
	}
	r := b.newRecordRun(model, system)
	answer, err := r.work(ctx, record)
	if logErr := b.finish(r, n, err); logErr != nil {
		return answer, llm.Unusable(logErr)
	}
	return answer, err
}

// begin returns a model that no other record is using, and the system prompt.
func (b *Batch) begin(ctx context.Context) (model *provider.Model, system string, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if today := b.home.Now().Format(time.DateOnly); today != b.systemDay { // behind tail -f, days go by
		if err := b.buildSystem(ctx); err != nil {
			return nil, "", err
		}
		b.systemDay = today
	}
	if len(b.idle) == 0 {
		return b.root.model.Clone(b.home), b.system, nil
	}
	last := len(b.idle) - 1
	model, b.idle = b.idle[last], b.idle[:last]
	return model, b.system, nil
}

func (b *Batch) buildSystem(ctx context.Context) error {
	var tools []llm.Tool
	for _, t := range b.root.agent.Tools {
		tools = append(tools, t.Tool)
	}
	system, err := b.root.systemPrompt(ctx, tools)
	if err != nil {
		return err
	}
	b.system = b.home.Redact(system)
	err = b.log(session.Event{Type: session.TypePrompt, Model: b.Model(), System: b.system, Tools: tools})
	if err != nil || b.systemDay != "" {
		return err
	}
	request := b.request
	request.Attachments = b.attachments
	return b.log(session.Event{Type: session.TypeMessage, Message: &request, Private: true})
}

func (b *Batch) finish(r *recordRun, n int, outcome error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.idle = append(b.idle, r.model)
	b.root.updates.takeResult() // or its warnings would pile up
	if r.untrusted && !b.untrusted {
		b.untrusted = true
		if err := b.log(session.Event{Type: session.TypeUntrusted}); err != nil {
			return err
		}
	}
	e := session.Event{Type: session.TypeRecord, N: n, Messages: r.messages, Usage: &r.usage, Exit: new(int(exit.Of(outcome)))}
	e.Model = cmp.Or(r.answeredBy, b.Model())
	if outcome != nil {
		e.Reason = b.home.Redact(outcome.Error())
	}
	return b.log(e)
}

func (b *Batch) log(e session.Event) error {
	e.Time = b.home.Now().UTC()
	return b.root.log.write(e)
}
