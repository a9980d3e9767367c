package runner

import (
	"context"
	"slices"

	"hermes/pkg/agent"
	"hermes/pkg/internal/rule"
	"hermes/pkg/llm"
	"hermes/pkg/llm/provider"
	"hermes/pkg/session"
)

// A recordRun is the conversation about one record of a batch.
type recordRun struct {
	Session
	batch *Batch

	// For the batch's log.
	messages   []llm.Message
	usage      llm.Usage
	answeredBy string
	untrusted  bool
}

// newRecordRun borrows all that it can from the root. That is enough for a record that only answers, and costs little.
func (b *Batch) newRecordRun(model *provider.Model, system string) *recordRun {
	root := b.root
	r := &recordRun{batch: b, Session: Session{
		spec: root.spec, opts: root.opts, home: b.home, updates: root.updates, user: root.user,
		log: &sessionLog{header: root.log.header}, record: root.record, model: model, policy: root.policy, rules: root.rules,
	}}
	r.agent = &agent.Agent{
		Home: b.home, Run: root.record, Model: model, Budget: root.agent.Budget, Checks: root.agent.Checks,
		UntrustedInput: root.spec.Untrusted, Log: r.note,
		Prompt: func([]llm.Tool) (string, error) { return system, nil },
	}
	r.agent.Apply(session.Event{Type: session.TypeMessage, Message: &b.request})
	return r
}

// openTools gives the record a shell and tools of its own. What they do to files belongs to the batch's one turn.
func (r *recordRun) openTools(ctx context.Context) error {
	if err := r.openShell(); err != nil {
		return err
	}
	if err := r.openPolicy(); err != nil {
		return err
	}
	r.openMemory(ctx)
	r.openRecorder()
	r.recorder.BeginTurn(1)
	r.closers = append(r.closers, r.recorder.EndTurn)
	if err := r.openSkills(); err != nil {
		return err
	}
	for _, loaded := range r.nextSkills {
		r.shell.Pass(r.skills.Secrets(loaded.Skill)...)
	}
	r.agent.Tools = r.tools(ctx)
	r.agent.Guard = planGuard{ruleGuard{r.policy, &r.Session}, &r.Session}
	r.agent.Steer = r.steering.take
	r.agent.Annotate = r.folderInstructions
	if r.spec.Check != "" { // the last of the checks, which needs this record's shell
		r.agent.Checks = slices.Clone(r.agent.Checks)
		r.agent.Checks[len(r.agent.Checks)-1] = r.commandCheck(r.spec.Check)
	}
	return nil
}

func (r *recordRun) work(ctx context.Context, record string) (string, error) {
	defer r.release()
	ctx, cancel := WithTimeCap(ctx, r.home, r.opts.Parent, r.spec)
	defer cancel()
	hasCheck := func(r *rule.Rule) bool { return r.Check != "" }
	if len(r.batch.root.agent.Tools) > 0 || r.spec.Check != "" || slices.ContainsFunc(r.rules, hasCheck) {
		if err := r.openTools(ctx); err != nil {
			return "", llm.Unusable(err)
		}
		r.policy.Request = r.batch.request.Content
	}
	answer, err := r.turnUnderRules(ctx, r.batch.message(record), r.batch.request.Content)
	return r.conclude(trimAnswer(answer), err)
}

func (r *recordRun) note(e session.Event) error {
	if e.Usage != nil {
		r.usage.Add(*e.Usage)
		r.answeredBy = e.Model
	}
	r.untrusted = r.untrusted || e.Type == session.TypeUntrusted
	if !e.IsMessage() {
		return nil
	}
	m := *e.Message
	m.Native = nil      // it is never sent again
	if e.BeginsTurn() { // these are the same for all records
		m.Context, m.Attachments = "", nil
	}
	r.messages = append(r.messages, m)
	return nil
}
