package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/tty"
	"hermes/pkg/cron"
	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/job"
	"hermes/pkg/journal"
	"hermes/pkg/learn"
	"hermes/pkg/memory"
	"hermes/pkg/policy"
	"hermes/pkg/replica"
	"hermes/pkg/session"
	"hermes/pkg/skill"
	"hermes/pkg/tool"
	"hermes/pkg/tool/toolbox"
)

type doctorCmd struct {
	settingsOptional
	Offline bool `help:"Do not contact the provider."`
}

// A check returns what it looked at and what is wrong. Warnings that it causes count too.
type check struct {
	name string
	run  func(*cli.App) (summary string, problems []error)
}

func (c *doctorCmd) checks() []check {
	return []check{
		{"home", checkHome}, {"settings", c.checkSettings}, {"secrets", checkSecrets}, {"model", c.checkModel},
		{"memory", checkMemory}, {"skills", checkSkills}, {"rules", checkRules}, {"agents", checkAgents}, {"jobs", checkJobs},
		{"learning", checkLearning}, {"journal", checkJournal}, {"sessions", checkSessions},
	}
}

func (c *doctorCmd) Run(app *cli.App) error {
	total := 0
	for _, ch := range c.checks() {
		var problems []string
		app.Home.Warn = func(message string) { problems = append(problems, message) }
		summary, errs := ch.run(app)
		for _, err := range errs {
			if err != nil && !slices.Contains(problems, err.Error()) {
				problems = append(problems, err.Error())
			}
		}
		total += len(problems)
		report(app, ch.name, summary, problems)
	}
	for _, path := range replica.Debris(app.Home) {
		report(app, "debris", path+" was left by another program, and is ignored; take what you need from it, and delete it", nil)
	}
	if total > 0 {
		return exit.Failed.Errorf("problems found: %d", total)
	}
	return nil
}

func report(app *cli.App, name, summary string, problems []string) {
	line := func(ok bool, message string) {
		message = app.Home.Redact(message)
		mark := tty.Stdout.Paint(tty.Green, "ok  ")
		if !ok {
			mark = tty.Stdout.Paint(tty.Red, "FAIL")
		}
		if app.JSON {
			app.PrintJSON(map[string]any{"check": name, "ok": ok, "message": message})
		} else if !ok || !app.Quiet {
			fmt.Fprintf(app.Out, "%s %-9s %s\n", mark, name, strings.ReplaceAll(tty.Safe(message), "\n", "\n"+strings.Repeat(" ", 15)))
		}
	}
	if len(problems) == 0 {
		line(true, summary)
	}
	for _, p := range problems {
		line(false, p)
	}
}

func checkHome(app *cli.App) (string, []error) {
	dir := app.Home.Dir
	if _, err := os.Stat(dir); errors.Is(err, os.ErrNotExist) {
		return dir + " (made when first needed)", nil
	}
	f, err := os.CreateTemp(dir, ".doctor")
	if err != nil {
		return "", []error{fmt.Errorf("%s cannot be written: %w; check its owner and the disk", dir, errors.Unwrap(err))}
	}
	return dir, []error{f.Close(), os.Remove(f.Name())}
}

func (c *doctorCmd) checkSettings(app *cli.App) (string, []error) {
	h := app.Home
	problems := h.CheckSettings()
	errs := invalidValues(h)
	for _, key := range slices.Sorted(maps.Keys(errs)) {
		problems = append(problems, fmt.Errorf("%s: %s: %w", h.Locate(key), key, errs[key]))
	}
	return "config.toml", problems
}

func checkSecrets(app *cli.App) (string, []error) {
	path, problems := app.Home.Path(".env"), app.Home.CheckSecrets()
	if info, err := os.Stat(path); err == nil && info.Mode()&0o007 != 0 {
		problems = append(problems, fmt.Errorf("%s: anyone on this machine can read it; run chmod 600 on it", path))
	}
	return fmt.Sprintf("%d in .env", len(app.Home.SecretNames())), problems
}

func checkMemory(app *cli.App) (string, []error) {
	dir, err := cli.Getwd()
	if err != nil {
		return "", []error{err}
	}
	return "soul, memories and notes", memory.Open(app.Home, app.Parent, dir).Check()
}

func checkSkills(app *cli.App) (string, []error) {
	dir, _ := cli.Getwd() // checkMemory has reported a failure
	return "all load", skill.Check(app.Home, dir)
}

func checkRules(app *cli.App) (string, []error) {
	rules, err := learn.Rules(app.Home)
	return fmt.Sprintf("%d load", len(rules)), []error{err}
}

func checkAgents(app *cli.App) (string, []error) {
	dir, _ := cli.Getwd()
	return "roles and toolbox", slices.Concat(tool.CheckRoles(app.Home, dir), toolbox.Check(app.Home))
}

func checkJobs(app *cli.App) (string, []error) {
	problems := append(job.Check(app.Home), checkJobRules(app.Home)...)
	if s := cron.Installed(app.Home); s.Kind != "" && s.Problem != "" {
		problems = append(problems, errors.New(s.Problem))
	}
	return "all load", problems
}

// checkJobRules finds the policy rules that would stop a job as it starts.
func checkJobRules(h *home.Home) (problems []error) {
	names, _ := job.Names(h) // job.Check reports these errors
	for _, name := range names {
		j, err := job.Load(h, name)
		if err != nil {
			continue
		}
		err = cmp.Or(policy.CheckRules(h, j.Allow...), policy.CheckRestrictions(h, slices.Concat(j.Ask, j.Deny)...))
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", job.Path(h, name), err))
		}
	}
	return problems
}

func checkLearning(app *cli.App) (string, []error) {
	return "mode " + app.Home.Settings.Learn.Mode, learn.Check(app.Home)
}

func checkJournal(app *cli.App) (string, []error) {
	j := journal.New(app.Home, app.Parent)
	changes, err := j.Count()
	pending, pendingErr := j.Pending()
	return fmt.Sprintf("%d changes, %d proposals", changes, len(pending)), []error{err, pendingErr}
}

func checkSessions(app *cli.App) (string, []error) {
	paths, err := session.List(app.Home)
	problems := []error{err}
	warn := app.Home.Warn
	app.Home.Warn = func(message string) { warn(message + "; mend or delete the line") }
	for _, path := range paths {
		for _, err := range session.Events(app.Home, path) {
			if err != nil {
				problems = append(problems, err)
			}
		}
	}
	return fmt.Sprintf("%d logs", len(paths)), problems
}
