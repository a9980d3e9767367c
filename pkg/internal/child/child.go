// Package child runs programs that must not outlive this process.
package child

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"hermes/pkg/exit"
)

// tether starts a program beside a watcher, which ends the process group when
// descriptor 3 closes. That happens even if this process dies of kill -9.
const tether = `( (trap '' TERM; read -r _ <&3; kill -TERM 0; sleep 2; kill -KILL 0) </dev/null >/dev/null 2>&1 & ); exec "$@" 3<&-`

// Start starts cmd, which came from exec.CommandContext, in a process group of
// its own and with no terminal. kill ends whatever is left of the group.
func Start(cmd *exec.Cmd) (kill func(), err error) {
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	watched, held, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close()
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", tether, "sh", cmd.Path}, cmd.Args[1:]...)
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{watched}, &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, held.Close())
	}
	return sync.OnceFunc(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = held.Close()
	}), nil
}

// Wait starts cmd as Start does, waits for it, and ends what it left behind.
func Wait(cmd *exec.Cmd) error {
	kill, err := Start(cmd)
	if err != nil {
		return err
	}
	defer kill()
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil // it succeeded, and something that it started held its output open
}

// Run gives cmd its input and waits for it. If it fails, the error is what it
// said on stderr and carries its exit code; otherwise that is the remark.
func Run(cmd *exec.Cmd, input string) (output, remark string, err error) {
	stdout, stderr := &Buffer{Limit: 16 << 20}, &Buffer{Limit: 8 << 10}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), stdout, stderr
	if err = Wait(cmd); err == nil {
		return stdout.String(), stderr.String(), nil
	}
	code := exit.Code(max(1, cmd.ProcessState.ExitCode()))
	return stdout.String(), "", code.Errorf("%s", cmp.Or(stderr.String(), err.Error()))
}

// Isolate gives cmd no terminal, and makes the end of its context kill all that
// it started. Unlike with Start, what it leaves running on purpose stays.
func Isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
