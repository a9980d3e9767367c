package cron

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"strings"
	"syscall"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/text"
	"hermes/pkg/job"
	"hermes/pkg/run"
)

const outputLimit = 1 << 20

// searchPath returns the folders in which a job finds programs.
func searchPath(h *home.Home) (dirs []string) {
	usual := []string{"~/.local/bin", "~/bin", "/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"}
	for _, dir := range slices.Concat([]string{run.Dir()}, h.Settings.Cron.Path, usual) {
		dirs = append(dirs, home.Expand(dir))
	}
	return dirs
}

// environ returns a job's whole environment. It is built and not inherited,
// so that a run by hand meets what a run at midnight will. j may be nil.
func environ(h *home.Home, j *job.Job) []string {
	env := append(h.Environ(), "HOME="+home.Expand("~"), "PATH="+strings.Join(searchPath(h), ":"), "SHELL=/bin/sh", "LANG=C.UTF-8")
	if me, err := user.Current(); err == nil {
		env = append(env, "USER="+me.Username, "LOGNAME="+me.Username)
	}
	for _, name := range []string{"HERMES_LOCAL_SERVERS", "GORACE", "GOCOVERDIR"} { // they steer the suite, not the job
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
	return execute(ctx, h, dir, env, input, append([]string{path}, args...)...)
}

// tether starts a program beside a watcher, which ends the process group when
// descriptor 3 closes. So even kill -9 of a worker leaves no job to overlap the next.
const tether = `( (trap '' TERM; read -r _ <&3; kill -TERM 0; sleep 2; kill -KILL 0) </dev/null >/dev/null 2>&1 & ); exec "$@" 3<&-`

// execute runs a program to its end and returns its output. An error has the
// program's exit code, and is a bare code if it said nothing on stderr.
func execute(ctx context.Context, h *home.Home, dir string, env []string, input string, argv ...string) (string, error) {
	watched, held, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer held.Close()
	defer watched.Close()
	var stdout, stderr capped
	cmd := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", tether, "sh"}, argv...)...)
	cmd.Dir, cmd.Env, cmd.ExtraFiles = dir, env, []*os.File{watched}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 3 * time.Second
	if err := cmd.Start(); err != nil {
		return "", err
	}
	err = cmd.Wait()
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	complaint := text.Tail(h.Redact(stderr.String()), 2000)
	switch status := cmd.ProcessState.Sys().(syscall.WaitStatus); {
	case ctx.Err() != nil:
		return stdout.String(), context.Cause(ctx)
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		if complaint != "" {
			h.Warnf("%s", complaint)
		}
		return stdout.String(), nil
	case status.Signaled():
		return stdout.String(), fmt.Errorf("%w %s", err, complaint)
	case complaint == "":
		return stdout.String(), exit.Code(status.ExitStatus())
	default:
		return stdout.String(), exit.Code(status.ExitStatus()).Errorf("%s", complaint)
	}
}

// capped keeps the start of what is written to it, and counts the rest.
type capped struct {
	kept    []byte
	dropped int
}

func (c *capped) Write(p []byte) (int, error) {
	n := min(len(p), outputLimit-len(c.kept))
	c.kept, c.dropped = append(c.kept, p[:n]...), c.dropped+len(p)-n
	return len(p), nil
}

func (c *capped) String() string {
	s, _ := text.Repair(strings.ReplaceAll(string(c.kept), "\x00", ""))
	if c.dropped > 0 {
		s += fmt.Sprintf("\n[cut: %s more bytes]", text.Count(c.dropped))
	}
	return strings.TrimRight(s, " \r\n")
}
