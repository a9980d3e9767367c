// Package child runs programs that must not outlive this process.
package child

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/internal/text"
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

// Run gives cmd its input and waits for it. If it fails, the error is what it
// said on stderr and carries its exit code; otherwise that is the remark.
func Run(cmd *exec.Cmd, input string) (output, remark string, err error) {
	stdout, stderr := &Buffer{Limit: 16 << 20}, &Buffer{Limit: 8 << 10}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), stdout, stderr
	kill, err := Start(cmd)
	if err != nil {
		return "", "", err
	}
	defer kill()
	if err = cmd.Wait(); err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return stdout.String(), stderr.String(), nil
	}
	code := exit.Code(max(1, cmd.ProcessState.ExitCode()))
	return stdout.String(), "", code.Errorf("%s", cmp.Or(stderr.String(), err.Error()))
}

// A Buffer keeps the first Limit bytes that are written to it, and counts the rest.
type Buffer struct {
	Limit int

	mu      sync.Mutex
	kept    []byte
	dropped int
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	n := min(len(p), b.Limit-len(b.kept))
	b.kept, b.dropped = append(b.kept, p[:n]...), b.dropped+len(p)-n
	return len(p), nil
}

func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	s, _ := text.Repair(strings.ReplaceAll(string(b.kept), "\x00", ""))
	if b.dropped > 0 {
		s += fmt.Sprintf("\n[cut: %s more bytes]", text.Count(b.dropped))
	}
	return strings.TrimRight(s, " \r\n")
}
