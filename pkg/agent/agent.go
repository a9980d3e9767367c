// Package agent is the loop: ask the model, run the tools that it calls, and
// repeat. It knows no screen and no particular tool.
package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/text"
	"hermes/pkg/llm"
	"hermes/pkg/run"
	"hermes/pkg/session"
	"hermes/share"
)

// A Model is an llm.Model that knows its name and its context window.
type Model interface {
	llm.Model
	Name() string
	// Window returns the window in tokens for a request of about need tokens,
	// and whether that is known rather than assumed.
	Window(ctx context.Context, need int) (tokens int, known bool)
}

// A Guard sees each call before it runs and its result after. An error from
// either is all that the model gets.
type Guard interface {
	Before(ctx context.Context, call llm.ToolCall) error
	After(ctx context.Context, call llm.ToolCall, result string) error
}

// A Watcher follows the work as it happens. Its methods may be called concurrently.
type Watcher interface {
	Asking()
	Delta(llm.Delta)
	Calling(llm.ToolCall)
	Called(Outcome)
	Notice(message string)
}

// An Agent carries on one conversation. It needs a Home and a Model.
type Agent struct {
	Home      *home.Home
	Run       *run.Record
	Model     Model
	Chosen    bool  // Model was asked for by name
	Compactor Model // summarises; Model if nil
	Tools     []Tool
	Budget    *Budget // if nil, the caps are those of Run and the settings

	// UntrustedInput says that strangers may have written the messages given to Turn.
	UntrustedInput bool

	// Prompt, if set, builds the system prompt for the given tools.
	Prompt func(tools []llm.Tool) (string, error)
	// Log, if set, gets each event before it takes effect.
	Log func(session.Event) error

	// Steer, if set, is called before each request. It gives take whatever the user has said since the turn began.
	Steer func(take func(llm.Message) error) error
	// Annotate, if set, returns context for the result of a call that has run.
	Annotate func(llm.ToolCall) string

	Guard   Guard   // optional
	Watcher Watcher // optional
	Checks  []Check

	Conversation

	stale   bool // the prompt must be built anew
	steps   int  // replies asked for in this turn
	repeats repeats
}

const (
	// After this long, providers have dropped their cache of the prompt anyway.
	cacheLifetime = time.Hour
	// How often one request is compacted and sent again after it did not fit.
	maxOverflows = 3
	// How many bytes of a failed reply are logged.
	maxDiscarded = 512 << 10
)

// Turn adds the user's message and works until the model has an answer that
// passes the checks. If they never pass, it returns the last answer and an error.
func (a *Agent) Turn(ctx context.Context, m llm.Message) (string, error) {
	if err := a.begin(ctx, m); err != nil {
		return "", err
	}
	return a.work(ctx)
}

// Correct tells the model what is wrong with the answer that Turn returned, and goes on with the same turn.
func (a *Agent) Correct(ctx context.Context, complaint string) (string, error) {
	if err := a.addSynthetic(complaint); err != nil {
		return "", err
	}
	return a.work(ctx)
}

// HasRepliesLeft reports whether the turn can ask for n more replies before it meets its cap.
func (a *Agent) HasRepliesLeft(n int) bool { return a.budget().allowStep(a.steps+n) == nil }

func (a *Agent) work(ctx context.Context) (string, error) {
	var failed *Check // the latest
	for failures := 0; ; {
		reply, err := a.ask(ctx, failed != nil && failed.Schema != nil)
		if err != nil {
			return "", err
		}
		if len(reply.ToolCalls) > 0 {
			err := a.callAll(ctx, reply.ToolCalls)
			if errors.Is(err, ErrGaveUp) && failed != nil && failed.Schema == nil {
				return "", exit.CheckFailed.Errorf("the check %q still fails, and %w", failed.Name, err)
			} else if err != nil {
				return "", err
			}
			continue
		}
		answer := a.Messages[len(a.Messages)-1].Content
		var output string
		failed, output, err = a.check(ctx, answer)
		if failed == nil {
			return answer, err
		}
		failures++
		if failures > a.Home.Settings.Limits.CheckTries {
			return answer, failed.failure(failures, output)
		}
		if err := a.addSynthetic(share.Prompt("check-failed", "check", failed.Name, "output", output)); err != nil {
			return "", err
		}
	}
}

func (a *Agent) begin(ctx context.Context, m llm.Message) error {
	if a.Home == nil || a.Model == nil {
		return errors.New("an Agent needs a Home and a Model")
	}
	if err := a.budget().allow(); err != nil {
		return err
	}
	a.steps, a.repeats = 0, repeats{}
	if a.untrusted {
		if err := a.Run.MarkUntrusted(); err != nil {
			return err
		}
	}
	if err := a.admit(ctx, &m); err != nil {
		return err
	}
	if err := a.abandonCalls(); err != nil {
		return err
	}
	if err := a.freeze(); err != nil {
		return err
	}
	if a.UntrustedInput {
		if err := a.record(session.Event{Type: session.TypeUntrusted}); err != nil {
			return err
		}
	}
	if err := a.noteUntrusted(); err != nil {
		return err
	}
	return a.record(session.Event{Type: session.TypeMessage, Message: &m})
}

// Preview returns the request that Turn would send first, and logs nothing.
func (a *Agent) Preview(m llm.Message) (llm.Request, error) {
	dry := *a
	dry.Log = nil
	dry.Messages = slices.Clone(a.Messages)
	err := errors.Join(dry.abandonCalls(), dry.freeze(), dry.record(session.Event{Type: session.TypeMessage, Message: &m}))
	return dry.requestForAnswer(), err
}

// Refresh makes the next turn build the prompt and the tool list anew.
func (a *Agent) Refresh() { a.stale = true }

// freeze builds the prompt, unless a provider may still have the last one cached.
func (a *Agent) freeze() error {
	if !a.stale && a.frozenFor == a.Model.Name() && a.Home.Now().Sub(a.lastActive) < cacheLifetime {
		return nil
	}
	var tools []llm.Tool
	for _, t := range a.Tools {
		tools = append(tools, t.Tool)
	}
	e := session.Event{Type: session.TypePrompt, Model: a.Model.Name(), Chosen: a.Chosen, Tools: tools}
	if a.Prompt != nil {
		system, err := a.Prompt(tools)
		if err != nil {
			return err
		}
		e.System = a.Home.Redact(system)
	}
	a.stale = false
	return a.record(e)
}

func (a *Agent) budget() *Budget {
	if a.Budget == nil {
		a.Budget = NewBudget(a.Home, a.Run, a.Home.Settings.Limits.Turns)
	}
	return a.Budget
}

func (a *Agent) request() llm.Request {
	req := llm.Request{System: a.System, Tools: a.Offered, Messages: a.Messages}
	if a.Run != nil {
		req.CacheKey = a.Run.Session
	}
	return req
}

// requestForAnswer is request with the schema that the answer must fit.
func (a *Agent) requestForAnswer() llm.Request {
	req := a.request()
	req.Schema = a.wantedSchema()
	req.MayCall = len(req.Tools) > 0
	return req
}

// ask gets the model's next message, making room for it first if need be.
// With mustAnswer, the model may call no more tools.
func (a *Agent) ask(ctx context.Context, mustAnswer bool) (*llm.Message, error) {
	a.steps++
	if err := a.Budget.allowStep(a.steps); err != nil {
		return nil, err
	}
	if a.Fullness(ctx) >= compactAt {
		if _, err := a.compact(ctx, whenWorthwhile); err != nil {
			return nil, err
		}
	}
	if err := a.takeSteering(); err != nil {
		return nil, err
	}
	for overflows := 0; ; overflows++ {
		req := a.requestForAnswer()
		var written strings.Builder
		req.Stream = a.stream(&written)
		req.MayCall = req.MayCall && !mustAnswer
		a.watch(Watcher.Asking)
		reply, err := a.Budget.Complete(ctx, a.Model, req)
		if err == nil {
			e := session.Event{Type: session.TypeMessage, Message: &reply.Message, Model: reply.Model, Usage: &reply.Usage}
			return &reply.Message, a.record(e)
		}
		if ctx.Err() != nil {
			return nil, cmp.Or(a.discard(reply, err), a.keepInterrupted(written.String()), err)
		}
		if logErr := a.discard(reply, err); logErr != nil || !errors.Is(err, llm.ErrOverflow) || overflows == maxOverflows {
			return nil, cmp.Or(logErr, err)
		}
		if shrunk, compactErr := a.compact(ctx, atAnyCost); !shrunk || compactErr != nil {
			return nil, cmp.Or(compactErr, err)
		}
	}
}

func (a *Agent) takeSteering() error {
	if a.Steer == nil {
		return nil
	}
	return a.Steer(func(m llm.Message) error {
		return a.record(session.Event{Type: session.TypeMessage, Message: &m, Steers: true})
	})
}

// keepInterrupted lets the model know what the user has seen of a reply that they stopped.
func (a *Agent) keepInterrupted(written string) error {
	if strings.TrimSpace(written) == "" {
		return nil
	}
	written, _ = a.Home.RedactStream(written) // it may end in the first half of a secret
	m := &llm.Message{Role: llm.Assistant, Content: written + "\n\n" + share.Prompt("interrupted-reply")}
	return a.record(session.Event{Type: session.TypeMessage, Message: m, Model: a.Model.Name(), Interrupted: true})
}

// discard logs what there is of a failed reply. It stays out of the context.
func (a *Agent) discard(reply *llm.Reply, why error) error {
	if reply == nil || reply.Usage.Tokens() == 0 {
		return nil
	}
	said := text.Abridge(a.Home.Redact(reply.Message.Content), maxDiscarded) // redacted first: the cut could halve a secret
	return a.record(session.Event{Type: session.TypeDiscarded, Model: reply.Model, Text: said, Reason: why.Error(), Usage: &reply.Usage})
}

// addSynthetic adds a message in the user's role that Hermes itself wrote.
func (a *Agent) addSynthetic(content string) error {
	return a.record(session.Event{Type: session.TypeMessage, Synthetic: true, Message: &llm.Message{Role: llm.User, Content: content}})
}

// record is the one way into the conversation, so a resumed one is the same to
// the byte, and the one place where secrets are taken out.
func (a *Agent) record(e session.Event) error {
	e.Time = a.Home.Now().UTC()
	redact := func(s string) string { return strings.ToValidUTF8(a.Home.Redact(s), "\uFFFD") }
	e.Text, e.Reason, e.Command = redact(e.Text), redact(e.Reason), redact(e.Command)
	if e.Message != nil {
		m := *e.Message
		m.Content, m.Typed, m.Context = redact(m.Content), redact(m.Typed), redact(m.Context)
		m.ToolCalls = slices.Clone(m.ToolCalls)
		for i, c := range m.ToolCalls {
			m.ToolCalls[i].Arguments, m.ToolCalls[i].Malformed = a.Home.RedactJSON(c.Arguments), redact(c.Malformed)
		}
		if m.Native != nil {
			m.Native = &llm.Native{Model: m.Native.Model, API: m.Native.API, Data: a.Home.RedactJSON(m.Native.Data)}
		}
		e.Message = &m
	}
	if a.Log != nil {
		if err := a.Log(e); err != nil {
			return err
		}
	}
	a.Apply(e)
	return nil
}

// End logs how the run ended. cwd is where its shell was left.
func (a *Agent) End(cwd string, err error) error {
	e := session.Event{Type: session.TypeEnd, ID: a.request().CacheKey, Cwd: cwd, Exit: new(int(exit.Of(err))), Usage: new(a.budget().Spent())}
	if err != nil {
		e.Reason = err.Error()
	}
	return a.record(e)
}

func (a *Agent) noteUntrusted() error {
	if a.untrusted || !a.Run.Untrusted() {
		return nil
	}
	return a.record(session.Event{Type: session.TypeUntrusted, Reason: session.Fetched})
}

func (a *Agent) watch(f func(Watcher)) {
	if a.Watcher != nil {
		f(a.Watcher)
	}
}

func (a *Agent) notice(message string) { a.watch(func(w Watcher) { w.Notice(message) }) }

// stream shows a reply as it comes, and keeps its text in written.
func (a *Agent) stream(written *strings.Builder) func(llm.Delta) {
	if a.Watcher == nil {
		return nil
	}
	return func(d llm.Delta) {
		if d.Restart != "" {
			written.Reset()
		}
		written.WriteString(d.Text)
		a.Watcher.Delta(d)
	}
}
