package cron

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/kballard/go-shellquote"

	"hermes/pkg/home"
	"hermes/pkg/internal/launchd"
	"hermes/pkg/internal/target"
	"hermes/pkg/job"
	"hermes/pkg/run"
	"hermes/share"
)

// Missing says what j needs that a scheduled run will not have. It spends no tokens.
func Missing(ctx context.Context, h *home.Home, j *job.Job) (missing []string) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	report := func(format string, args ...any) { missing = append(missing, fmt.Sprintf(format, args...)) }
	dir := j.Dir(h)
	if _, err := os.Stat(dir); err != nil {
		dir = os.TempDir()
		if j.Workdir != "" {
			report("there is no folder %s", j.Dir(h))
		}
	}
	if runtime.GOOS == "darwin" && launchd.IsPrivate(dir) {
		report("macOS keeps background jobs out of %s until you grant access; see hermes-cron(1)", dir)
	}
	for _, name := range slices.Concat(j.PassEnv, exportedKeys(h, j)) {
		if h.Dotenv(name) == "" {
			report("%s is not in .env, and a job sees no exported variables; store it with hermes-config secret %[1]s", name)
		}
	}
	for _, line := range slices.Concat([]string{j.Command, j.Before, j.Check}, j.Commands) {
		if path := missingFromPath(h, line); path != "" {
			report("%s is not on a job's PATH; add %s to cron.path", filepath.Base(path), filepath.Dir(path))
		}
	}
	if os.Getenv("SSH_AUTH_SOCK") != "" && usesSSH(ctx, j, dir) {
		report("a job has no ssh agent; give it a key without a passphrase, or the path of a lasting SSH_AUTH_SOCK in .env and pass_env")
	}
	for _, to := range j.Targets(h) {
		if err := checkDelivery(ctx, h, j, dir, to); err != nil {
			report("%v", err)
		}
	}
	if !j.UsesAgent() {
		return missing
	}
	if asks := slices.Concat(h.Settings.Policy.Ask, j.Ask); len(asks) > 0 {
		report("nobody will be there to approve %s; allow: in the job lets a call through", strings.Join(asks, ", "))
	}
	task, err := taskOf(h, j, dir)
	if err == nil {
		task.DryRun, task.Prompt = true, "rehearsal"
		var user *run.Record
		_, err = user.Spawn(ctx, h, task)
	}
	if err != nil {
		report("%v", err)
	}
	return missing
}

// checkDelivery reports why j's output could not be sent to a target. It sends nothing.
func checkDelivery(ctx context.Context, h *home.Home, j *job.Job, dir, to string) error {
	silent := h.With(func(string) {})
	_, err := sibling(ctx, silent, dir, append(environ(h, j), target.Variable+"="+to), "", "hermes-relay", "send", "--dry-run")
	return err
}

// exportedKeys returns the names of the API keys for the job's model that are set in this process's environment.
func exportedKeys(h *home.Home, j *job.Job) []string {
	model := cmp.Or(j.Model, h.Settings.Model)
	provider, _, _ := strings.Cut(cmp.Or(h.Settings.Aliases[model], model), "/")
	table := h.Settings.Providers[provider]
	var preset struct{ Keys []string }
	_, _ = toml.DecodeFS(share.Providers, "providers/"+cmp.Or(table.Preset, provider)+".toml", &preset) // a provider may have no preset
	if table.KeyEnv != "" {
		preset.Keys = []string{table.KeyEnv}
	}
	return slices.DeleteFunc(preset.Keys, func(name string) bool { return !j.UsesAgent() || os.Getenv(name) == "" })
}

// missingFromPath returns the program of a shell line if this process finds it and a job will not.
func missingFromPath(h *home.Home, line string) string {
	words, _ := shellquote.Split(line)
	if len(words) == 0 || strings.Contains(words[0], "/") {
		return ""
	}
	if findProgram(h, words[0]) != "" {
		return ""
	}
	path, _ := exec.LookPath(words[0])
	return path
}

func usesSSH(ctx context.Context, j *job.Job, dir string) bool {
	named := func(word string) bool { return word == "ssh" || word == "scp" || word == "rsync" }
	if strings.HasPrefix(j.Backend, "ssh") || slices.ContainsFunc(strings.Fields(j.Prompt+" "+j.Command+" "+j.Before), named) {
		return true
	}
	remotes, _ := exec.CommandContext(ctx, "git", "-C", dir, "remote", "-v").Output()
	return slices.ContainsFunc(strings.Fields(string(remotes)), func(url string) bool {
		return strings.HasPrefix(url, "ssh://") || strings.Contains(url, ":") && !strings.Contains(url, "://")
	})
}
