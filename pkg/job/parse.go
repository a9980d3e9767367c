package job

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/frontmatter"
	"hermes/pkg/internal/target"
	"hermes/pkg/schedule"
)

var keys = frontmatter.Keys{
	MayBeBlank: []string{
		"schedule", "zone", "missed", "workdir", "deliver", "command", "before", "last_output", "skills", "model", "allow", "pass_env",
		"args", "schema",
	},
	InWords: []string{"skills", "tools", "pass_env"},
	Ignored: []string{"description", "argument-hint"},
}

func parse(h *home.Home, name, source string) (*Job, error) {
	path := Path(h, name)
	doc, pairs, err := readFront(path, source)
	if err != nil {
		return nil, err
	}
	j := &Job{Name: name, Prompt: strings.TrimSpace(doc.Body), source: source}
	lines, err := keys.Fill(path, pairs, j)
	if err != nil {
		return nil, err
	}
	if j.Tools != nil && len(j.Tools) == 0 { // a run takes an empty list for no list
		j.Tools = []string{"none"}
	}
	if key, why := j.validate(h); why != nil {
		return nil, exit.Usage.Errorf("%s:%d: %w", path, lines.Of(key), why)
	}
	return j, checkName(name)
}

// readFront returns the keys and values of the front matter in turn.
func readFront(path, source string) (frontmatter.Doc, []*yaml.Node, error) {
	doc, err := frontmatter.Split(source)
	if err == nil && doc.Open == "" {
		err = errors.New("a job begins with its schedule between two --- lines")
	}
	if err != nil {
		return doc, nil, exit.Usage.Errorf("%s:1: %w", path, err)
	}
	readable := doc.Verbatim("command", "before", "check")
	readable.YAML = quoteCron(readable.YAML)
	pairs, err := readable.Pairs(path, "schedule: daily at 9am")
	return doc, pairs, err
}

// quoteCron quotes a schedule such as */5 or @daily, whose first character YAML reserves.
func quoteCron(front string) string {
	lines := strings.Split(front, "\n")
	for i, line := range lines {
		value, ok := strings.CutPrefix(line, "schedule:")
		value, _, _ = strings.Cut(value, " #")
		value = strings.TrimSpace(value)
		if ok && strings.IndexAny(value, "*@") == 0 {
			lines[i] = "schedule: " + strconv.Quote(value)
		}
	}
	return strings.Join(lines, "\n")
}

// validate finds the first key whose value has the right type but makes no sense.
func (j *Job) validate(h *home.Home) (key string, why error) {
	switch {
	case j.Schedule == "":
		return "schedule", errors.New("there is no schedule")
	case !slices.Contains([]string{"", "once", "skip"}, j.Missed):
		return "missed", errors.New("missed must be once or skip")
	case !slices.Contains([]string{"", "off", "read", "write"}, j.Memory):
		return "memory", errors.New("memory must be off, read or write")
	case j.Fallback && (j.Command == "" || j.Prompt+j.PromptFile == "" && len(j.Skills) == 0):
		return "fallback", errors.New("fallback needs a command, and a prompt for when that fails")
	case j.Command != "" && j.Prompt+j.PromptFile != "" && !j.Fallback:
		return "command", errors.New("a job has a command or a prompt, not both; before: feeds a command's output to the prompt, " +
			"and fallback: true keeps the prompt for when the command fails")
	case j.Command == "" && j.Prompt+j.PromptFile == "" && len(j.Skills) == 0:
		return "", errors.New("there is nothing to do: write a prompt below the front matter, or give a command")
	case j.Command != "" && (j.Sandbox || j.ReadOnly || j.NoNetwork || j.Backend != "" || j.Check != "" && !j.Fallback):
		return "command", errors.New("sandbox, read_only, no_network, backend and check apply to a prompt, not to a command")
	case j.IfChanged && j.Before == "":
		return "if_changed", errors.New("if_changed compares the output of before:, which is missing")
	case j.Workdir != "" && !filepath.IsAbs(home.Expand(j.Workdir)):
		return "workdir", errors.New("workdir must begin with / or ~/")
	case j.PromptFile != "" && !filepath.IsAbs(home.Expand(j.PromptFile)):
		return "prompt_file", errors.New("prompt_file must begin with / or ~/")
	case j.Command != "" && !j.Fallback && (j.Schema != "" || j.Code || j.Role != "" || j.Args != nil):
		return "command", errors.New("schema, code, role and args apply to a prompt, not to a command")
	case slices.ContainsFunc(j.PassEnv, func(name string) bool { return !home.IsVariableName(name) }):
		return "pass_env", errors.New("pass_env takes the names of variables; their values go in .env")
	}
	for _, name := range j.Targets(h) {
		if _, err := target.Parse(name, h.Settings.Relay.Targets); err != nil {
			if j.Deliver == nil {
				err = fmt.Errorf("cron.deliver in config.toml: %w", err)
			}
			return "deliver", err
		}
	}
	if _, err := schedule.LoadZone(cmp.Or(j.Zone, "UTC")); err != nil {
		return "zone", err
	}
	// On a Sunday no weekday is ambiguous, so whether a file is sound does not depend on today.
	sunday := time.Date(2023, 1, 1, 0, 0, 0, 0, time.UTC)
	s, err := j.Times(h, sunday.Add(12*time.Hour))
	if err == nil && s.End.IsZero() && s.Next(sunday).IsZero() && s.Next(time.Unix(0, 0)).IsZero() {
		err = fmt.Errorf("schedule %q: that day never comes", j.Schedule)
	}
	return "schedule", err
}
