package runner

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hermes/pkg/agent"
	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/journal"
	"hermes/pkg/llm"
	"hermes/pkg/llm/provider"
	"hermes/pkg/memory"
	"hermes/pkg/policy"
	"hermes/pkg/prompt"
	"hermes/pkg/run"
	"hermes/pkg/run/ask"
	"hermes/pkg/session"
	"hermes/pkg/shell"
	"hermes/share"
)

// Open begins or resumes a conversation in h, which comes from home.Open.
// It asks no model and logs nothing. ctx must last as long as the session, since
// MCP servers end with it. The caller closes the session.
func Open(ctx context.Context, h *home.Home, spec run.Spec, opts Options) (*Session, error) {
	s, err := newSession(h, spec, opts)
	if err != nil {
		return nil, err
	}
	if err := s.open(ctx); err != nil {
		s.release()
		return nil, err
	}
	return s, nil
}

// newSession checks the spec, and acquires nothing.
func newSession(h *home.Home, spec run.Spec, opts Options) (*Session, error) {
	if err := checkOwnTools(opts.Tools); err != nil {
		return nil, err
	}
	// The program's own tools are offered in any case, so there is no harm in naming them.
	isOwn := func(name string) bool {
		return slices.ContainsFunc(opts.Tools, func(t agent.Tool) bool { return t.Name == name })
	}
	spec.Tools = slices.DeleteFunc(slices.Clone(spec.Tools), isOwn)
	if err := Validate(h, opts.Parent, spec); err != nil {
		return nil, err
	}
	var err error
	if spec.Dir, err = workingDir(spec.Dir); err != nil {
		return nil, err
	}
	s := &Session{spec: spec, opts: opts, updates: &updates{home: h, observe: opts.Observe}}
	s.home, err = provider.WithConfigYAML(h.With(s.updates.warn))
	return s, err
}

func workingDir(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", exit.Usage.Errorf("there is no folder %s to work in", dir)
	}
	return dir, nil
}

func (s *Session) open(ctx context.Context) error {
	want, err := s.wantedRecord()
	if err != nil {
		return err
	}
	if err := s.openLog(want.Source); err != nil {
		return err
	}
	want.Session = s.ID()
	s.home.Log = s.home.Log.With().Str("session", s.ID()).Logger()
	if err := s.openRole(&want); err != nil {
		return err
	}
	if err := s.openModel(ctx); err != nil {
		return err
	}
	want.Channel = s.connectUser()
	if err := s.startRecord(want); err != nil {
		return err
	}
	if err := s.openShell(); err != nil {
		return err
	}
	if err := s.openPolicy(); err != nil {
		return err
	}
	if err := s.loadRules(); err != nil {
		return err
	}
	s.openMemory(ctx)
	s.openRecorder()
	s.closers = append(s.closers, s.forgetUnlogged)
	if err := s.openSkills(); err != nil {
		return err
	}
	if err := s.loadRoleSkills(); err != nil {
		return err
	}
	if err := s.openAgent(ctx); err != nil {
		return err
	}
	return s.addChecks()
}

func (s *Session) openModel(ctx context.Context) (err error) {
	if frozen := s.log.last(session.TypePrompt); s.spec.Model == "" && frozen.Chosen {
		s.spec.Model = frozen.Model
	}
	if s.model, err = provider.Open(s.home, s.spec.Model); err != nil {
		return err
	}
	if err := s.applyEffort(s.model); err != nil || s.spec.DryRun {
		return err
	}
	return s.model.Ready(ctx)
}

// connectUser settles how questions reach the user. The root of a run answers
// its children's questions too, at the address that is returned.
func (s *Session) connectUser() (address string) {
	if s.opts.Ask == nil {
		if viaParent := ask.Through(s.opts.Parent); viaParent != nil {
			s.user = s.updates.reporting(viaParent)
		}
		return ""
	}
	s.user = policy.Remembering(s.home, s.updates.reporting(s.opts.Ask))
	address, stop, err := ask.Serve(s.user)
	if err != nil {
		s.home.Warnf("delegates will not be able to ask you: %v", err)
		return ""
	}
	s.closers = append(s.closers, stop)
	return address
}

func (s *Session) startRecord(want run.Record) (err error) {
	if s.record, err = run.Start(s.home, s.opts.Parent, want); err != nil {
		return err
	}
	s.closers = append(s.closers, s.record.End)
	if s.spec.Untrusted {
		return s.record.MarkUntrusted()
	}
	return nil
}

// openShell puts a resumed conversation back in the folder where it was left, or tells the model that it has moved.
func (s *Session) openShell() (err error) {
	if s.shell, err = shell.Open(s.home, s.record, s.spec.Dir); err != nil {
		return err
	}
	s.closers = append(s.closers, s.shell.Close)
	s.shell.Pass(s.spec.PassEnv...)
	s.firstDir = s.shell.Dir()
	left := s.log.lastFolder()
	info, err := os.Stat(left)
	switch {
	case s.log.header.Cwd == s.spec.Dir && s.shell.Place() == "" && err == nil && info.IsDir():
		s.shell.Chdir(left)
	case s.log.history != nil && left != s.shell.Dir():
		s.nextContext = append(s.nextContext, prompt.Moved(s.shell.Dir()))
	}
	if names := s.log.last(session.TypeEnd).Exported; names != nil {
		s.nextContext = append(s.nextContext, share.Prompt("exports-lost", "names", strings.Join(names, ", ")))
	}
	return nil
}

func (s *Session) openPolicy() (err error) {
	if s.policy, err = policy.New(s.home, s.record, s.shell); err != nil {
		return err
	}
	s.policy.Ask = s.user
	s.policy.Instead = func(words string) { s.Say(prompt.NewMessage(words)) }
	s.policy.Preview = s.previewEdit
	if s.user == nil {
		s.policy.Ask = s.updates.reporting(ask.Nobody)
	}
	set := s.home.Settings
	if !set.Policy.Guardian && set.Side.Guardian == "" {
		return nil
	}
	guardian, err := provider.Open(s.home, cmp.Or(set.Side.Guardian, set.Side.Default, s.model.Name()))
	if err != nil {
		return err
	}
	s.policy.Guardian = func(ctx context.Context, req llm.Request) (*llm.Reply, error) {
		return s.agent.Budget.Complete(ctx, guardian, req)
	}
	return nil
}

// previewEdit keeps quiet about a failure if nobody can be asked, so that the call counts as refused.
func (s *Session) previewEdit(ctx context.Context, call llm.ToolCall) (string, error) {
	diff, err := s.files.Preview(ctx, call)
	if s.user == nil {
		return diff, nil
	}
	return diff, err
}

func (s *Session) openMemory(ctx context.Context) {
	s.memory = memory.Open(s.home, s.record, s.spec.Dir)
	if !s.opts.Interactive || s.user == nil {
		s.memory.Journal.Made = func(c *journal.Change) {
			if c.Held != "" {
				s.home.Warnf("a change waits for you, because %s; see hermes-learn pending, and accept %s", c.Held, c.ID)
			}
		}
		return
	}
	s.memory.Journal.AskThrough(ctx, s.user)
}

func (s *Session) openAgent(ctx context.Context) (err error) {
	set := s.home.Settings
	s.enforcer = &enforcer{Session: s} // a compaction may make calls before the first turn
	s.agent = &agent.Agent{
		Home: s.home, Run: s.record, Model: s.model, Chosen: s.spec.Model != "", Tools: s.tools(ctx),
		Guard: reportingGuard{planGuard{ruleGuard{s.policy, s}, s}, s.updates}, Watcher: s.updates, Log: s.logEvent,
		Steer: s.steer, Annotate: s.folderInstructions, UntrustedInput: s.spec.Untrusted,
		Budget: agent.NewBudget(s.home, s.record, capOr(s.spec.MaxTurns, set.Limits.Turns)),
		Prompt: func(tools []llm.Tool) (string, error) { return s.systemPrompt(ctx, tools) },
	}
	if name := cmp.Or(set.Side.Compaction, set.Side.Default); name != "" {
		if s.agent.Compactor, err = provider.Open(s.home, name); err != nil {
			return err
		}
	}
	if s.log.history != nil {
		s.replay(s.log.history)
		s.spec.Plan = s.spec.Plan || s.planned && s.opts.Interactive // nobody has said go yet
	}
	// The frozen prompt stays, unless this run has asked for other tools, no memory, another role or another audience.
	sameName := func(old llm.Tool, t agent.Tool) bool { return old.Name == t.Name }
	choseTools := s.spec.Tools != nil || s.opts.Tools != nil || s.opts.MCPServers != nil
	otherAudience := strings.Contains(s.agent.System, prompt.Audience(s.statusMatters()))
	if choseTools && !slices.EqualFunc(s.agent.Offered, s.agent.Tools, sameName) || !s.record.MayRead() || s.roleChanged() || otherAudience {
		s.agent.Refresh()
	}
	return nil
}

func (s *Session) systemPrompt(ctx context.Context, tools []llm.Tool) (_ string, err error) {
	window, _ := s.model.Window(ctx, 0)
	s.promptParts, err = prompt.Build(prompt.Sources{
		Home: s.home, Memory: s.memory, Dir: s.spec.Dir, Folder: s.shell.Dir(), Place: s.shell.Place(), Window: window,
		Conversation: !s.statusMatters(), Role: s.role.Instructions, Skills: s.skillIndex(ctx, tools).String(),
	}, tools)
	return prompt.Join(s.promptParts), err
}

// logEvent logs an event of the agent's, and shows it to the parts that follow the conversation.
func (s *Session) logEvent(e session.Event) error {
	e.Private = e.FromUser() && s.private() // from the start, so that it holds during the turn and after a crash
	e.Plans = e.BeginsTurn() && s.spec.Plan
	if e.Type == session.TypeEnd {
		e.Exported = s.shell.Exported()
	}
	if e.IsMessage() && e.Role == llm.ToolRole {
		e.Seen = s.files.TakeSeen()
	}
	s.countTurn(e)
	s.skills.Observe(e)
	s.noteExchange(e)
	if err := s.log.write(e); err != nil {
		return err
	}
	if e.Steers {
		s.enforcer.request += "\n" + e.Words()
		s.updates.send(run.Update{Kind: run.KindSteered, Text: e.Words()})
	}
	if e.Type == session.TypeCheck {
		s.updates.send(run.Update{Kind: run.KindCheck, Detail: e.Command, Text: e.Text, Exit: new(exit.Code(*e.Exit))})
	}
	if e.Usage != nil && e.Type != session.TypeEnd {
		s.updates.endReply()
		s.updates.send(run.Update{Kind: run.KindUsage, Session: s.ID(), Model: e.Model, Usage: new(s.Usage())})
	}
	return nil
}
