package eval

import (
	"slices"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/toolname"
	"hermes/pkg/learn/internal/evidence"
	"hermes/pkg/llm"
	"hermes/pkg/session"
	"hermes/pkg/skill"
	"hermes/pkg/snapshot"
)

// A pastRun is the first turn of a session that had a check, and whose folder was saved. It serves as a test case.
type pastRun struct {
	session, dir, model string
	time                time.Time
	words               string // of the user's
	prompt              string // those, with their data
	check               string
	passed              bool
	tools               []string // that it had, and that the sandbox confines
	skills              []string // that it used, by ID
}

// pastRuns returns the runs that can be replayed, newest first.
func pastRuns(h *home.Home) (runs []pastRun, err error) {
	ids, err := snapshot.Starts(h)
	if err != nil {
		return nil, err
	}
	uses, err := skill.Open(h, nil, h.Dir).Uses()
	for _, id := range ids {
		path, notFound := session.Find(h, id)
		if notFound != nil {
			continue
		}
		ep, readErr := evidence.Read(h, path)
		if readErr != nil {
			h.Warnf("skipped a session: %v", readErr)
			continue
		}
		r, ok := firstTurn(ep)
		for _, u := range uses {
			if u.Session == id {
				r.skills = append(r.skills, u.Skill)
			}
		}
		if ok {
			runs = append(runs, r)
		}
	}
	slices.SortStableFunc(runs, func(a, b pastRun) int { return b.time.Compare(a.time) })
	return runs, err
}

// firstTurn reports false for a turn that depends on more than its message and its folder.
func firstTurn(ep *evidence.Episode) (r pastRun, ok bool) {
	r = pastRun{session: ep.Header.ID, dir: ep.Header.Cwd, tools: []string{}}
	for _, e := range ep.Events {
		switch {
		case e.BeginsTurn() && r.prompt != "":
			return r, r.check != "" && !ep.Untrusted
		case e.Steers, e.BeginsTurn() && len(e.Attachments) > 0:
			return r, false
		case e.BeginsTurn():
			r.time, r.words, r.prompt = e.Time, e.Words(), e.Content
		case e.Type == session.TypePrompt && r.model == "":
			r.model, r.tools = e.Model, confinedTools(e.Tools)
		case e.Type == session.TypeCheck && e.Exit != nil && !e.ChecksShape():
			r.check, r.passed = e.Command, *e.Exit == 0
		}
	}
	return r, r.check != "" && !ep.Untrusted
}

// confinedTools leaves out the tools that work outside the sandbox, such as the web's and the user's own.
func confinedTools(offered []llm.Tool) []string {
	confined := slices.Concat(toolname.Family("shell"), toolname.Family("file"), []string{"skills_list", "skill_view", "todo", "report_failure"})
	return slices.DeleteFunc(confined, func(name string) bool {
		return !slices.ContainsFunc(offered, func(t llm.Tool) bool { return t.Name == name })
	})
}
