// Package job reads and writes jobs/NAME.md: YAML front matter that says when
// and how, and a prompt that says what.
package job

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/text"
	"hermes/pkg/internal/textscan"
	"hermes/pkg/promptfile"
	"hermes/pkg/schedule"
)

const fileLimit = 1 << 20

// A Job is work to be done at certain times.
type Job struct {
	Name   string `yaml:"-"`
	Prompt string `yaml:"-"`

	Schedule string `yaml:"schedule"`
	Zone     string `yaml:"zone,omitempty"`
	Repeat   int    `yaml:"repeat,omitempty"`
	Missed   string `yaml:"missed,omitempty"` // once or skip
	Paused   bool   `yaml:"paused,omitempty"`
	Host     string `yaml:"host,omitempty"`

	Workdir    string   `yaml:"workdir,omitempty"`
	Deliver    []string `yaml:"deliver,flow,omitempty"`
	Command    string   `yaml:"command,omitempty"`  // instead of a prompt
	Fallback   bool     `yaml:"fallback,omitempty"` // to the prompt, if Command fails
	Shell      string   `yaml:"shell,omitempty"`    // for Command and Before, in place of /bin/sh
	Before     string   `yaml:"before,omitempty"`
	IfChanged  bool     `yaml:"if_changed,omitempty"` // run only if Before prints something new
	LastOutput bool     `yaml:"last_output,omitempty"`

	PromptFile string   `yaml:"prompt_file,omitempty"`
	Args       []string `yaml:"args,flow,omitempty"` // of that file, or else of the prompt

	Effort    string            `yaml:"effort,omitempty"`
	Role      string            `yaml:"role,omitempty"`
	Schema    promptfile.Schema `yaml:"schema,omitempty"`
	Code      bool              `yaml:"code,omitempty"`
	Skills    []string          `yaml:"skills,flow,omitempty"`
	Model     string            `yaml:"model,omitempty"`
	Tools     []string          `yaml:"tools,flow,omitempty"`
	Memory    string            `yaml:"memory,omitempty"` // off, read or write
	Check     string            `yaml:"check,omitempty"`
	MaxTurns  int               `yaml:"max_turns,omitempty"`
	MaxTokens int               `yaml:"max_tokens,omitempty"`
	MaxCost   float64           `yaml:"max_cost,omitempty"`
	Timeout   time.Duration     `yaml:"timeout,omitempty"`

	Commands  []string `yaml:"commands,flow,omitempty"` // the only ones that the agent may run
	Allow     []string `yaml:"allow,flow,omitempty"`
	Ask       []string `yaml:"ask,flow,omitempty"`
	Deny      []string `yaml:"deny,flow,omitempty"`
	PassEnv   []string `yaml:"pass_env,flow,omitempty"`
	Sandbox   bool     `yaml:"sandbox,omitempty"`
	ReadOnly  bool     `yaml:"read_only,omitempty"`
	NoNetwork bool     `yaml:"no_network,omitempty"`
	Backend   string   `yaml:"backend,omitempty"`
	Untrusted bool     `yaml:"untrusted,omitempty"`

	source string
}

// Source returns the text of the file that the job was read from.
func (j *Job) Source() string { return j.source }

func relative(name string) string { return filepath.Join("jobs", name+".md") }

// Path returns the file of the named job.
func Path(h *home.Home, name string) string { return h.Path(relative(name)) }

// Names lists the jobs, broken ones too. Debris and a README are not jobs.
func Names(h *home.Home) ([]string, error) {
	names, err := file.Names(h.Path("jobs"), ".md")
	names = slices.DeleteFunc(names, func(name string) bool { return name == "README" })
	if len(names) == 0 {
		return nil, err
	}
	return names, err
}

// Find returns the name of an existing job, given that or its file's name.
func Find(h *home.Home, name string) (string, error) {
	names, err := Names(h)
	for _, n := range names {
		if name == n || name == n+".md" || name == Path(h, n) {
			return n, nil
		}
	}
	if n, found := text.FindName(names, strings.TrimSuffix(name, ".md")); found {
		return n, nil
	}
	if err != nil {
		return "", err
	}
	return "", exit.Usage.Errorf("there is no job %q%s", name, text.Suggest(name, names))
}

// Load reads the named job. An error gives the file and the line.
func Load(h *home.Home, name string) (*Job, error) {
	source, err := h.ReadText(Path(h, name), fileLimit)
	if err != nil {
		return nil, err
	}
	return parse(h, name, source)
}

// Check returns an error for each job that cannot be read.
func Check(h *home.Home) (problems []error) {
	names, err := Names(h)
	if err != nil {
		return []error{err}
	}
	for _, name := range names {
		if _, err := Load(h, name); err != nil {
			problems = append(problems, err)
		}
	}
	others, _ := file.List(h.Path("jobs"), "")
	for _, path := range others {
		ext := filepath.Ext(path)
		if ext != ".md" && slices.Contains([]string{".md", ".txt", ".markdown"}, strings.ToLower(ext)) {
			problems = append(problems, fmt.Errorf("%s is not run; a job's file ends in .md", path))
		}
	}
	return problems
}

// Times returns the job's schedule. A relative one, such as "in 2 hours", counts from created.
func (j *Job) Times(h *home.Home, created time.Time) (*schedule.Schedule, error) {
	zone, err := schedule.LoadZone(cmp.Or(j.Zone, h.Settings.Cron.Zone))
	if err != nil {
		return nil, err
	}
	s, err := schedule.Restore(j.Schedule, created, zone)
	if err == nil {
		s.Times = cmp.Or(j.Repeat, s.Times)
	}
	return s, err
}

// UsesAgent reports whether the job has work for a model, if only when its command fails.
func (j *Job) UsesAgent() bool { return j.Command == "" || j.Fallback }

// Dir returns the folder in which the job runs.
func (j *Job) Dir(h *home.Home) string {
	if j.Workdir == "" {
		return filepath.Join(h.ScratchDir(), "jobs", j.Name)
	}
	return home.Expand(j.Workdir)
}

// Targets returns where the job's output goes.
func (j *Job) Targets(h *home.Home) (targets []string) {
	named := j.Deliver
	if len(named) == 0 {
		named = h.Settings.Cron.Deliver
	}
	for _, t := range named {
		if t != localTarget {
			targets = append(targets, t)
		}
	}
	return targets
}

// localTarget is the delivery target that sends nothing, and leaves the output in the home.
const localTarget = "local"

// anyHost is the host of a job that is meant to run on every machine that has it.
const anyHost = "any"

// RunsHere reports whether the job is tied to no other machine.
func (j *Job) RunsHere() bool {
	name, _, _ := strings.Cut(j.Host, ".")
	return name == "" || name == anyHost || strings.EqualFold(name, home.Host())
}

func checkName(name string) error {
	tooLong := utf8.RuneCountInString(name) > 100 || len(name) > 200
	if name == "" || tooLong || name[0] == '.' || name[0] == '-' || name == "README" || strings.ContainsAny(name, `/\`) || !textscan.IsLegible(name) {
		return exit.Usage.Errorf("%q cannot name a job; use up to 100 letters, digits and dashes, in 200 bytes", text.Excerpt(name, 40))
	}
	if file.IsDebris(name + ".md") {
		return exit.Usage.Errorf("%q cannot name a job, because it looks like a backup or a conflict copy", name)
	}
	return nil
}
