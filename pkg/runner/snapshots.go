package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hermes/pkg/agent"
	"hermes/pkg/prompt"
	"hermes/pkg/session"
	"hermes/pkg/snapshot"
	"hermes/share"
)

// openRecorder leaves a run without a log unrecorded, since there would be no session to undo.
// But rules about files need the record, which is then deleted at the end.
func (s *Session) openRecorder() {
	if !s.spec.DryRun && (!s.spec.NoSession || slices.ContainsFunc(s.rules, coversFiles)) {
		s.recorder = snapshot.NewRecorder(s.home, s.record, s.spec.Dir)
	}
	for _, e := range s.log.all {
		s.countTurn(e)
	}
}

// keepStart makes a first turn that has a check into a test case for hermes-learn prove.
func (s *Session) keepStart(ctx context.Context) {
	learns := !s.private() && !s.spec.NoSession && s.home.Settings.Learn.Mode != "off"
	if s.spec.Check == "" || s.turns > 0 || !learns || s.isDelegate() || s.shell.Place() != "" {
		return
	}
	if err := s.recorder.KeepStart(ctx); err != nil {
		s.home.Log.Info().Err(err).Msg("the run cannot be replayed")
	}
}

// forgetUnlogged deletes what was recorded of a session that keeps no log.
func (s *Session) forgetUnlogged() {
	if s.spec.NoSession && s.recorder != nil {
		if err := snapshot.Forget(s.home, s.ID()); err != nil {
			s.home.Warnf("the snapshots of this run were not deleted: %v", err)
		}
	}
}

func (s *Session) countTurn(e session.Event) {
	if e.BeginsTurn() {
		s.turns++
		s.lastTurnAt = e.Time
	}
}

// recorded wraps each of the tools that may write in a function that notes what it does.
func recorded(tools []agent.Tool, wrap func(ctx context.Context, run func())) []agent.Tool {
	for i, t := range tools {
		if !t.ReadOnly {
			tools[i].Run = func(ctx context.Context, args json.RawMessage) (result string, err error) {
				wrap(ctx, func() {
					err = context.Cause(ctx)
					if err == nil { // the snapshot may have been interrupted
						result, err = t.Run(ctx, args)
					}
				})
				return result, err
			}
		}
	}
	return tools
}

// locally records what run, which starts a program on this machine, does to the working folder.
func (s *Session) locally(ctx context.Context, run func()) {
	s.recorder.BeforeCommand(ctx)
	run()
	s.recorder.AfterCommand()
	if s.shell.Busy() && s.shell.SharesFiles() { // a process in the background goes on writing
		s.recorder.Background(ctx)
	}
}

// inShell is locally for what runs on the shell's back end.
func (s *Session) inShell(ctx context.Context, run func()) {
	switch {
	case !s.shell.SharesFiles():
		s.recorder.Gap("what was done on the back end " + s.shell.Place())
		run()
	case s.record.Rights.ReadOnly:
		run()
	default:
		s.locally(ctx, run)
	}
}

// delegating lets a child run record its work as part of this turn.
func (s *Session) delegating(_ context.Context, run func()) {
	s.recorder.BeforeDelegating()
	run()
}

// addUndone tells the model of the work that the user has taken back since their last message.
func (s *Session) addUndone(m *prompt.Message) {
	if s.turns == 0 {
		return
	}
	for _, t := range s.recorder.Flips(s.lastTurnAt) {
		if slices.Contains(s.rewound, t.Number) && t.Undone { // the model knows nothing of that work
			continue
		}
		name := "work-redone"
		if t.Undone {
			name = "work-undone"
		}
		m.AddContext(share.Prompt(name, "turn", strconv.Itoa(t.Number), "files", nameFiles(t.Files)))
	}
}

func nameFiles(files []snapshot.File) string {
	const named = 20
	var paths []string
	for _, f := range files[:min(len(files), named)] {
		paths = append(paths, f.Path)
	}
	if len(files) > named {
		paths = append(paths, fmt.Sprintf("and %d more", len(files)-named))
	}
	return strings.Join(paths, ", ")
}
