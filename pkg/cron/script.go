package cron

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hermes/pkg/home"
	"hermes/pkg/internal/outcome"
	"hermes/pkg/job"
	"hermes/pkg/journal"
	"hermes/pkg/llm"
	"hermes/pkg/run"
	"hermes/pkg/session"
	"hermes/pkg/shell"
)

// sameRuns is how many runs in a row must have made the same commands.
const sameRuns = 3

// proposeScript proposes the commands of a job's last runs as its command, if they were the same each time and passed.
func proposeScript(h *home.Home, j *job.Job) error {
	if !mayBecomeScript(h, j) {
		return nil
	}
	var routines []routine
	for r, err := range recorded(h, j.Name) {
		if err != nil || r.Status == Failed {
			return err
		}
		if r.Status != OK {
			continue
		}
		routines = append(routines, routineOf(h, r.Session))
		latest, this := routines[0], routines[len(routines)-1]
		if this.script() == "" || this.request != latest.request || !slices.Equal(this.commands, latest.commands) {
			return nil
		}
		if len(routines) == sameRuns {
			return propose(h, j, latest)
		}
	}
	return nil
}

// mayBecomeScript is false if a command would have more rights than the job's agent has, or if
// the job gives its agent something to think about or a form to answer in.
func mayBecomeScript(h *home.Home, j *job.Job) bool {
	if h.Settings.Learn.Mode == "off" || j.Command != "" || j.Before != "" || j.LastOutput {
		return false
	}
	task, err := taskOf(h, j, j.Dir(h))
	set := h.Settings.Terminal
	confined := task.Sandbox || task.ReadOnly || task.NoNetwork || task.Backend != "" ||
		set.Sandbox || !set.Network || set.Backend != "" && set.Backend != "local"
	return err == nil && !confined && task.Schema == "" && !task.Code && task.Dir == j.Dir(h) && task.Check == j.Check
}

// A routine is what one run was asked, and the commands with which it passed.
type routine struct {
	session, request string
	commands         []string // nil if it failed, or did anything that a script cannot
}

func routineOf(h *home.Home, id string) routine {
	path, err := session.Find(h, id)
	if id == "" || err != nil {
		return routine{}
	}
	events, err := session.Read(h, path)
	if err != nil || outcome.Of(events).Verdict != outcome.Pass {
		return routine{}
	}
	r := routine{session: id}
	for _, e := range events {
		switch {
		case !e.IsMessage():
		case e.Failed, e.Private, e.FromUser() && r.request != "":
			return routine{}
		case e.FromUser():
			r.request = e.Content
		case !r.add(e.ToolCalls):
			return routine{}
		}
	}
	return r
}

// add reports whether a script could make the calls.
func (r *routine) add(calls []llm.ToolCall) bool {
	for _, call := range calls {
		var args struct {
			Command, Workdir string
			Background       any
		}
		_ = json.Unmarshal(call.Arguments, &args) // the call has worked
		inBackground := args.Background != nil && args.Background != false
		switch {
		case call.Name == "todo", call.Name == "skill_view", call.Name == "skills_list": // they do none of the work
		case call.Name != "terminal", inBackground, strings.Contains(args.Command, "[secret:"):
			return false
		case args.Workdir != "":
			r.commands = append(r.commands, "(cd "+shell.Quote(args.Workdir)+" && { "+args.Command+"\n})")
		default:
			r.commands = append(r.commands, strings.TrimSpace(args.Command))
		}
	}
	return true
}

// script returns the commands as one, which stops at the first that fails, or "" if they cannot be joined.
// Each of the agent's commands had a shell of its own, and passed on only its folder and its exports.
func (r routine) script() string {
	if len(r.commands) == 1 {
		return r.commands[0]
	}
	var steps []string
	for _, command := range r.commands {
		passesOn := uses(command, "cd", "pushd", "popd", "export", "declare", "unset", "source", ".", "eval")
		altersShell := uses(command, "exit", "exec", "set", "shopt", "trap", "umask")
		switch {
		case passesOn && altersShell:
			return ""
		case !altersShell && !strings.ContainsAny(command, ";&|#=\n"):
			steps = append(steps, command)
		case passesOn:
			steps = append(steps, "{ "+command+"\n}")
		default:
			steps = append(steps, "( "+command+"\n)")
		}
	}
	return strings.Join(steps, " &&\n")
}

// uses reports whether a command runs one of the shell's builtins, or cannot be parsed.
func uses(command string, builtins ...string) bool {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return true
	}
	for node := range syntax.Preorder(parsed) {
		name := ""
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			name = call.Args[0].Lit()
		} else if declaration, ok := node.(*syntax.DeclClause); ok {
			name = declaration.Variant.Value
		}
		if slices.Contains(builtins, name) {
			return true
		}
	}
	return false
}

func propose(h *home.Home, j *job.Job, r routine) error {
	curator, err := run.Start(h, nil, run.Record{Session: r.session, Source: session.SourceLearn, Author: run.Curator})
	if err != nil {
		return err
	}
	defer curator.End()
	why := fmt.Sprintf("its last %d runs made just these commands, and passed; as a script it costs no tokens, and delivers what they print", sameRuns)
	keys := map[string]any{"command": r.script(), "fallback": true}
	if findProgram(h, "bash") != "" { // in which the agent's commands ran
		keys["shell"] = "bash"
	}
	err = job.Open(h, curator).Propose(j, keys, "run the job "+j.Name+" as a script", why)
	held, isHeld := errors.AsType[*journal.HeldError](err)
	if !isHeld {
		return err
	}
	if held.Proposal.Session == r.session { // or it has been waiting since an earlier run
		h.Warnf("%s could run as a script, without tokens; see hermes-learn pending %s", j.Name, held.Proposal.ID)
	}
	return nil
}
