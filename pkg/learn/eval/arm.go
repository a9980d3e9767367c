package eval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/project"
	"hermes/pkg/internal/rule"
	"hermes/pkg/journal"
	"hermes/pkg/memory"
	"hermes/pkg/run"
	"hermes/pkg/session"
	"hermes/pkg/skill"
)

// An Arm is one condition under which tasks are run.
type Arm struct {
	Name string

	Home    *home.Home // whose settings it has
	Knows   bool       // and whose knowledge
	Project string     // the folder whose project memory is part of that
	Without []string   // skills that are switched off

	// Load, if set, names the skills to hand over with a prompt, for a model that would not look.
	Load  func(prompt string) []string
	Flags []string // for hermes-run
}

// A Trial is one run of one task.
type Trial struct {
	Task   string   `json:"task"`
	Arm    string   `json:"arm"`
	Passed bool     `json:"passed"`
	Exit   int      `json:"exit"`
	Calls  int      `json:"tool_calls"`
	Tokens int      `json:"tokens"`
	Cost   *float64 `json:"cost,omitempty"`
	Model  string   `json:"model"`
	Answer string   `json:"answer"`
}

// Try runs a task below the folder scratch, which it fills anew. Using the same
// one each time keeps the prompt the same, and so in the provider's cache.
func (a Arm) Try(ctx context.Context, t Task, scratch string) (Trial, error) {
	trial, work := Trial{Task: t.Name, Arm: a.Name}, filepath.Join(scratch, "work")
	if err := t.Prepare(work); err != nil {
		return trial, err
	}
	h, err := a.makeHome(filepath.Join(scratch, "home"), work)
	if err != nil {
		return trial, err
	}
	spec := run.Spec{Dir: work, NoSession: true, Source: session.SourceLearn, Memory: run.Read}
	if t.tools != "" {
		spec.Tools = []string{t.tools}
	}
	if t.maxTurns != 0 {
		spec.MaxTurns = &t.maxTurns
	}
	if a.Load != nil {
		spec.Skills = a.Load(t.Prompt)
	}
	var user *run.Record
	result, err := user.Spawn(ctx, h, run.Child{Spec: spec, Prompt: t.Prompt, Flags: a.Flags})
	if ctx.Err() != nil {
		return trial, context.Cause(ctx)
	}
	code := exit.Of(err)
	trial.Exit = int(code)
	trial.Answer = result.Answer
	trial.Model = result.Model
	trial.Calls = result.Calls
	trial.Tokens = result.Usage.Tokens()
	trial.Cost = result.Usage.Cost
	// A run that never reached the model, or lost it, says nothing of the knowledge.
	if err != nil && trial.Tokens == 0 || code == exit.Temporary {
		return trial, fmt.Errorf("%s could not be run: %w", t.Name, err)
	}
	trial.Passed, err = t.Passes(ctx, a.Home, work, trial.Answer)
	return trial, err
}

// makeHome makes the home for one trial in dir. Secrets are not copied, and
// spending goes into the real ledger, so that the daily caps hold.
func (a Arm) makeHome(dir, work string) (*home.Home, error) {
	from, h := a.Home, home.At(dir)
	const ledger = "var/state/spent"
	err := errors.Join(
		os.RemoveAll(dir), os.MkdirAll(h.Path("var", "state"), 0o700), os.MkdirAll(from.Path(ledger), 0o700),
		os.Symlink(from.Path(ledger), h.Path(ledger)), os.Symlink(from.Path(".env"), h.Path(".env")),
		os.Symlink(from.LoginsDir(), h.LoginsDir()),
		os.Symlink(from.Path("config.yaml"), h.Path("config.yaml")), // the Python original's settings may hold keys too
	)
	for i, path := range from.Credentials() { // a sandbox hides whatever a copy of .env leads to
		err = errors.Join(err, os.Symlink(path, h.Path(fmt.Sprint(".env.hidden-", i))))
	}
	copies := [][2]string{{"config.toml", "config.toml"}, {"toolbox", "toolbox"}, {"agents", "agents"}}
	if a.Knows {
		theirs := memory.Open(from, nil, a.Project)
		copies = append(copies, [][2]string{
			{theirs.SoulPath(), "SOUL.md"}, {"memories", "memories"}, {"skills", "skills"}, {"rules", "rules"},
		}...)
		if a.Project != work {
			copies = append(copies, [2]string{theirs.Path(memory.Project), memory.Open(h, nil, work).Path(memory.Project)})
		}
	}
	for _, c := range copies {
		err = errors.Join(err, file.Copy(from.Path(c[0]), h.Path(c[1]), func(name string) bool { return name == ".git" }))
	}
	if err == nil && a.Knows && a.Project != work {
		err = errors.Join(a.adoptSkills(h, work), a.adoptRules(h))
	}
	err = errors.Join(err, h.Load())
	if err == nil && len(a.Without) > 0 {
		err = h.AppendSetting("skills.disabled", a.Without...)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make a scratch home: %w", err)
	}
	return h, nil
}

// adoptSkills reassigns the copied skills of the arm's project to the folder work, so that the trial is offered them.
func (a Arm) adoptSkills(h *home.Home, work string) error {
	for _, s := range skill.Shelf(h, h.Path("skills")).All() {
		if s.Project == "" || !project.Contains(s.Project, a.Project) {
			continue
		}
		source, err := h.ReadText(s.Path, 1<<20)
		if err != nil {
			return err
		}
		key := regexp.MustCompile(`(?m)(hermes-project:).*`)
		if err := os.WriteFile(s.Path, []byte(key.ReplaceAllString(source, "$1 "+project.Name(h, work))), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// adoptRules makes the copied rules of the arm's project hold in any folder.
func (a Arm) adoptRules(h *home.Home) error {
	rules, err := rule.Load(h)
	for _, r := range rules {
		if r.Project == "" || !project.Contains(r.Project, a.Project) {
			continue
		}
		r.Project = ""
		adopted, failed := rule.New(h, *r)
		if failed == nil {
			_, failed = adopted.Save(journal.New(h, nil))
		}
		err = errors.Join(err, failed)
	}
	return err
}

// BestSkill returns a Load that hands over whichever of a home's own skills fits a prompt best.
func BestSkill(h *home.Home) func(prompt string) []string {
	shelf := skill.Shelf(h, h.Path("skills"))
	return func(prompt string) []string {
		if hits := shelf.Search(prompt); len(hits) > 0 {
			return []string{hits[0].ID}
		}
		return nil
	}
}
