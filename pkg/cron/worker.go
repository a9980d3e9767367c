package cron

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/child"
	"hermes/pkg/internal/text"
	"hermes/pkg/job"
	"hermes/pkg/run"
	"hermes/share"
)

// A worker carries out one run of a job.
type worker struct {
	home *home.Home
	job  *job.Job
	run  *Run
	seen string // a hash of what before printed

	untrusted bool // the run has had text from strangers
}

// work fills in how the run went, and returns its output.
func (w *worker) work(ctx context.Context) string {
	began := time.Now()
	if limit := cmp.Or(w.job.Timeout, w.home.Settings.Cron.Timeout.Duration); limit > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, limit, exit.Limit.Errorf("stopped at the job's timeout of %v", limit))
		defer cancel()
	}
	w.run.Status = OK
	output, err := w.steps(ctx)
	if err != nil {
		w.run.Status = Failed
		w.run.Reason = w.home.Redact(err.Error())
		w.run.Exit = int(exit.Of(err))
	}
	w.run.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	return w.home.Redact(output)
}

func (w *worker) steps(ctx context.Context) (string, error) {
	h, j := w.home, w.job
	if err := prepare(h, j); err != nil {
		return "", err
	}
	for _, name := range j.PassEnv {
		if h.Dotenv(name) == "" {
			return "", exit.Usage.Errorf("pass_env: %s is not in .env; store it with hermes-config secret %[1]s", name)
		}
	}
	input := ""
	if j.Before != "" {
		var err error
		input, err = w.before(ctx)
		if err != nil || w.run.Status == Skipped {
			return "", err
		}
	}
	if j.Command == "" {
		return w.runAgent(ctx, input, "")
	}
	output, err := w.runCommand(ctx, input)
	if err == nil || !j.Fallback || ctx.Err() != nil {
		return output, err
	}
	h.Warnf("the command of %s failed, so the agent takes over: %v", j.Name, err)
	w.run.Reason = "the command failed, and the agent took over"
	return w.runAgent(ctx, input, share.Prompt("cron-fallback", "command", j.Command, "error", err.Error(), "output", text.Abridge(output, 4000)))
}

func (w *worker) runCommand(ctx context.Context, input string) (string, error) {
	output, err := w.shell(ctx, w.job.Command, input, io.Discard)
	if err != nil || w.job.Check == "" {
		return output, err
	}
	if _, err := w.shell(ctx, w.job.Check, "", io.Discard); err != nil {
		return output, fmt.Errorf("the check: %w", err)
	}
	return output, nil
}

// runAgent tells the model what before printed, and how the job's command failed if it did.
func (w *worker) runAgent(ctx context.Context, input, failure string) (string, error) {
	h, j := w.home, w.job
	task, err := taskOf(h, j, j.Dir(h))
	if err != nil {
		return "", err
	}
	task.Prompt = w.prompt(strings.TrimSpace(task.Prompt+"\n\n"+failure), input)
	if task.Schema == "" { // which no marker would fit
		task.Prompt += " " + share.Prompt("cron-silent")
	}
	task.Untrusted = task.Untrusted || w.untrusted
	var user *run.Record
	result, err := user.Spawn(ctx, h, task)
	w.run.Session = result.Session
	w.untrusted = wasUntrusted(h, *w.run)
	w.run.Tokens = result.Usage.Tokens()
	if err == nil {
		for _, warning := range result.Warnings {
			h.Warnf("%s", warning)
		}
	}
	output := &child.Buffer{Limit: outputLimit}
	_, _ = io.WriteString(output, result.Answer) // a Buffer never fails
	return output.String(), err
}

func prepare(h *home.Home, j *job.Job) error {
	if j.Workdir == "" {
		return os.MkdirAll(j.Dir(h), 0o700)
	}
	if info, err := os.Stat(j.Dir(h)); err != nil || !info.IsDir() {
		return exit.Usage.Errorf("workdir: there is no folder %s", j.Dir(h))
	}
	return nil
}

func (w *worker) shell(ctx context.Context, line, input string, whole io.Writer) (output string, err error) {
	env := environ(w.home, w.job)
	for _, name := range slices.Concat(w.job.PassEnv, w.home.Settings.Terminal.PassEnv) {
		env = append(env, name+"="+w.home.Dotenv(name))
	}
	if input != "" {
		input += "\n"
	}
	interpreter := "/bin/sh"
	if w.job.Shell != "" {
		interpreter = cmp.Or(findProgram(w.home, w.job.Shell), w.job.Shell)
	}
	dir := w.job.Dir(w.home)
	marked, err := run.WatchUntrusted(w.home, func(watch []string) (err error) {
		output, err = execute(ctx, w.home, dir, append(env, watch...), input, whole, interpreter, "-c", line)
		return err
	})
	if (output != "" || err != nil) && (marked || fetches(ctx, w.home, dir, line)) {
		w.untrusted = true
	}
	return output, err
}

// before runs the job's before command and returns its output. It marks the run
// as skipped if the command cancels it, or if the job needs new output and got none.
func (w *worker) before(ctx context.Context) (string, error) {
	hash := sha256.New()
	output, err := w.shell(ctx, w.job.Before, "", hash)
	var gate struct{ WakeAgent *bool } // how the Python original's scripts cancel a run
	_ = json.Unmarshal([]byte(output[strings.LastIndex(output, "\n")+1:]), &gate)
	seen := fmt.Sprintf("%x", hash.Sum(nil))
	trimmed := fmt.Sprintf("%x", sha256.Sum256([]byte(output))) // what the state of an earlier release holds
	cancelled := gate.WakeAgent != nil && !*gate.WakeAgent
	switch {
	case err == exit.Failed, err == nil && cancelled: //nolint:errorlint // a bare code means that stderr was empty
		w.run.Status, w.run.Reason = Skipped, "before called it off"
	case err != nil:
		return "", fmt.Errorf("before: %w", err)
	case w.job.IfChanged && (w.seen == seen || w.seen == trimmed):
		w.run.Status, w.run.Reason = Skipped, "the output of before is unchanged"
	}
	w.seen = seen
	return output, nil
}

func (w *worker) prompt(task, input string) string {
	parts := []string{task}
	if input != "" {
		parts = append(parts, share.Prompt("cron-before", "output", input))
	}
	if w.job.LastOutput {
		if last, r := lastOutput(w.home, w.job.Name); last != "" {
			w.untrusted = w.untrusted || wasUntrusted(w.home, r)
			parts = append(parts, share.Prompt("cron-last", "output", last))
		}
	}
	return strings.TrimSpace(strings.Join(append(parts, share.Prompt("cron-unattended")), "\n\n"))
}
