package cron

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/child"
	"hermes/pkg/internal/text"
	"hermes/pkg/job"
	"hermes/pkg/run"
)

const outputLimit = 1 << 20

// searchPath returns the folders in which a job finds programs.
func searchPath(h *home.Home) (dirs []string) {
	defaults := []string{"~/.local/bin", "~/bin", "/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"}
	for _, dir := range slices.Concat([]string{run.Dir()}, h.Settings.Cron.Path, defaults) {
		dirs = append(dirs, home.Expand(dir))
	}
	return dirs
}

// findProgram returns the path at which a job finds the named program, or "".
func findProgram(h *home.Home, name string) string {
	for _, dir := range searchPath(h) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	return ""
}

// environ returns a job's whole environment. It is built and not inherited,
// so that a manual run behaves like a scheduled one. j may be nil.
func environ(h *home.Home, j *job.Job) []string {
	env := append(h.Environ(), "HOME="+home.Expand("~"), "PATH="+strings.Join(searchPath(h), ":"), "SHELL=/bin/sh", "LANG=C.UTF-8")
	if me, err := user.Current(); err == nil {
		env = append(env, "USER="+me.Username, "LOGNAME="+me.Username)
	}
	for _, name := range []string{"HERMES_LOCAL_SERVERS", "GORACE", "GOCOVERDIR"} { // they configure Hermes, not the job
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	if j == nil {
		return env
	}
	if s, err := j.Times(h, h.Now()); err == nil && (strings.Contains(s.Zone.String(), "/") || s.Zone == time.UTC) {
		env = append(env, "TZ="+s.Zone.String())
	}
	return append(env, "HERMES_JOB="+j.Name)
}

func sibling(ctx context.Context, h *home.Home, dir string, env []string, input, name string, args ...string) (string, error) {
	path, err := run.Sibling(name)
	if err != nil {
		return "", err
	}
	return execute(ctx, h, dir, env, input, io.Discard, append([]string{path}, args...)...)
}

// execute runs a program to its end and returns its output, cut at outputLimit. All of the
// output also goes to whole. An error has the
// program's exit code, and is a bare code if it wrote nothing to stderr. The
// program dies with the worker, even after kill -9, so it cannot overlap the next run.
func execute(ctx context.Context, h *home.Home, dir string, env []string, input string, whole io.Writer, argv ...string) (string, error) {
	stdout, stderr := &child.Buffer{Limit: outputLimit}, &child.Buffer{Limit: outputLimit}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), io.MultiWriter(stdout, whole), stderr
	err := child.Wait(cmd)

	message := text.Tail(h.Redact(stderr.String()), 2000)
	switch status := cmd.ProcessState.ExitCode(); {
	case ctx.Err() != nil:
		return stdout.String(), context.Cause(ctx)
	case err == nil:
		if message != "" {
			h.Warnf("%s", message)
		}
		return stdout.String(), nil
	case cmd.ProcessState == nil: // it never started
		return stdout.String(), err
	case status < 0:
		return stdout.String(), fmt.Errorf("interrupted: its supervisor was killed %s", message)
	case message == "":
		return stdout.String(), exit.Code(status)
	default:
		return stdout.String(), exit.Code(status).Errorf("%s", message)
	}
}
