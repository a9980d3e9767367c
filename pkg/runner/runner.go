// Package runner runs the agent within a Go program, with the user's memory,
// skills, tools and policy, just as hermes-run does. To run it as a separate
// process instead, see Spawn in package run.
//
// Learning, delegates, session search, the web, jobs, MCP and the sandbox start
// the other Hermes commands, which must be beside the program or on its PATH.
package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"hermes/pkg/agent"
	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/rule"
	"hermes/pkg/llm"
	"hermes/pkg/llm/provider"
	"hermes/pkg/mcp"
	"hermes/pkg/memory"
	"hermes/pkg/outside"
	"hermes/pkg/policy"
	"hermes/pkg/prompt"
	"hermes/pkg/role"
	"hermes/pkg/run"
	"hermes/pkg/run/ask"
	"hermes/pkg/session"
	"hermes/pkg/shell"
	"hermes/pkg/skill"
	"hermes/pkg/snapshot"
	"hermes/pkg/tool/files"
)

// Options connect a session to the program that it runs in. All are optional.
type Options struct {
	// Parent is the run that started this process, from run.Current.
	// The session has no more rights and no more budget than that run.
	Parent *run.Record

	// Tools are offered beside those that the spec selects, and replace any of
	// the same name. Policy and hooks apply to them as to the others. With
	// agent.ShowImage and agent.ShowDiff, a tool adds an image or a diff to its result.
	Tools []agent.Tool

	// MCPServers are used, by name, beside those in the settings. Delegates do not get them.
	MCPServers map[string]mcp.GivenServer

	// Ask puts a question to the user. If it is nil, questions go to the user of
	// the parent run; without one, a call that needs approval is refused.
	Ask ask.Func

	// Observe gets each update, one at a time. If it is nil, warnings go to the home's Warn.
	Observe func(run.Update)

	// Logged gets each event of the session log, even if no log is kept.
	Logged func(session.Event) error

	// Interactive says that a person follows the work. Then a refused call does
	// not fail the turn, a change to knowledge that needs approval is put to them
	// at once, and the end hooks run once, when the session ends.
	Interactive bool
}

// A Session is an open conversation. It is for one goroutine at a time, but
// several sessions may run at once.
type Session struct {
	spec    run.Spec
	opts    Options
	home    *home.Home // the session's own view
	updates *updates
	user    ask.Func // nil if nobody can be asked

	log      *sessionLog
	record   *run.Record
	role     *role.Role // empty if there is none
	model    *provider.Model
	shell    *shell.Shell
	memory   *memory.Store
	skills   *skill.Library
	policy   *policy.Policy
	agent    *agent.Agent
	files    *files.Tools
	recorder *snapshot.Recorder // nil if changes to files are not recorded

	rules    []*rule.Rule
	enforcer *enforcer // of the latest turn
	firstDir string    // where the shell began, on its back end

	promptParts []prompt.Part // of the system prompt, if this session built it
	nextContext []string      // goes to the model with the next message
	nextSkills  []loadedSkill // and so do these
	conditions  []string      // go with every message
	nextOutput  []commandOutput
	steering    steering
	planned     bool             // the last turn was in plan mode
	rewound     []int            // turns
	checkPassed bool             // in this turn
	exchange    outside.Exchange // the latest, not yet queued for outside memory

	turns      int // the user's messages so far, those of earlier runs included
	lastTurnAt time.Time
	hasWorked  bool // it has taken a turn
	lastAnswer string
	lastErr    error
	closers    []func()
	closed     bool
}

// ID returns the id of the conversation, which Spec.Resume takes.
func (s *Session) ID() string { return s.log.header.ID }

// LogPath returns the file that holds the conversation, or "" if there is none yet.
func (s *Session) LogPath() string {
	if !s.log.kept() {
		return ""
	}
	return s.log.path
}

// Model returns the PROVIDER/MODEL that the next request goes to.
func (s *Session) Model() string { return s.model.Name() }

// SetModel goes on with another model, which stays with the conversation.
func (s *Session) SetModel(ctx context.Context, name string) error {
	model, err := provider.Open(s.home, name)
	if err != nil {
		return err
	}
	if err := cmp.Or(model.Ready(ctx), s.applyEffort(model)); err != nil {
		return err
	}
	s.model = model
	s.agent.Model = model
	s.agent.Chosen = true
	return nil
}

// Effort returns how hard the model is asked to reason, or "" if that is left to its server.
func (s *Session) Effort() string { return s.model.Effort() }

// SetEffort changes that, for later models too.
func (s *Session) SetEffort(level string) error {
	err := s.model.SetEffort(level)
	if err == nil {
		s.spec.Effort = level
	}
	return err
}

func (s *Session) applyEffort(model *provider.Model) error {
	if s.spec.Effort == "" {
		return nil
	}
	return model.SetEffort(s.spec.Effort)
}

// Dir returns the folder on this machine in which the agent is working.
func (s *Session) Dir() string { return s.localDir() }

// Compact summarises the conversation now, and reports whether there was anything to summarise.
func (s *Session) Compact(ctx context.Context) (bool, error) {
	ctx, cancel := WithTimeCap(ctx, s.home, s.opts.Parent, s.spec)
	defer cancel()
	return s.agent.Compact(ctx)
}

// Usage returns what has been spent since Open, delegates included.
func (s *Session) Usage() llm.Usage { return s.agent.Budget.Spent() }

// Fullness returns the part of the context window that is in use.
func (s *Session) Fullness(ctx context.Context) float64 { return s.agent.Fullness(ctx) }

// Close is End with the outcome of the last turn.
func (s *Session) Close() error { return s.End(s.lastErr) }

// End stops the session's commands, logs outcome as the way that the run ended,
// and lets learning begin. Its error is about those steps, and is never outcome
// itself. Only the first call has an effect.
func (s *Session) End(outcome error) error {
	if s.closed {
		return nil
	}
	s.closed = true
	defer s.release()

	var failure error
	if s.opts.Interactive && !s.spec.DryRun {
		failure = s.runEndHooks("", outcome)
	}
	if outcome == nil {
		outcome = failure
	}
	s.shell.Close()
	s.leaveUnread()
	if s.log.begun && !s.spec.DryRun {
		failure = errors.Join(failure, s.agent.End(s.shell.Dir(), outcome))
		s.curateIfDue()
	}
	failure = errors.Join(failure, s.log.close())
	if !s.spec.DryRun {
		s.startLearning(true)
	}
	s.flushOutside()

	if outcome == nil {
		outcome = failure
	}
	end := run.Update{Kind: run.KindEnd, Session: s.ID(), Answer: s.lastAnswer, Usage: new(s.Usage()), Exit: new(exit.Of(outcome))}
	if outcome != nil {
		end.Error = outcome.Error()
	}
	s.updates.send(end)
	return failure
}

// release frees what Open has acquired, in reverse order.
func (s *Session) release() {
	for _, f := range slices.Backward(s.closers) {
		f()
	}
	s.closers = nil
}
