// Package child runs programs that must not outlive this process.
package child

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"hermes/pkg/exit"
)

// A Group is a program and all the processes that it starts.
type Group struct {
	lifeline *os.File // when it closes, even through kill -9 of this process, the group is ended
	reports  *os.File
}

// Begin starts cmd with no terminal, below a supervisor. From here on cmd stands
// for the supervisor, which exits once the whole group has ended.
func Begin(cmd *exec.Cmd) (*Group, error) { return begin(cmd, keepLeftovers) }

func begin(cmd *exec.Cmd, mode string) (*Group, error) {
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	self, err := executable()
	if err != nil {
		return nil, err
	}
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close()
	reports, reporter, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, lifeline.Close())
	}
	defer reporter.Close()
	cmd.Args = append([]string{supervisorName, mode, cmd.Path}, cmd.Args...)
	cmd.Path = self
	cmd.ExtraFiles = []*os.File{watched, reporter}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, lifeline.Close(), reports.Close())
	}
	return &Group{lifeline, reports}, nil
}

// Wait waits for the program itself. It returns its status as a shell would
// give it, and whether processes that it started are still running.
func (g *Group) Wait() (status int, leftovers bool) {
	defer g.reports.Close()
	if _, err := fmt.Fscan(g.reports, &status, &leftovers); err != nil { // someone killed the supervisor
		return int(exit.BySignal(syscall.SIGKILL)), false
	}
	return status, leftovers
}

// Stop has all that is left of the group ended: by SIGTERM, and then by SIGKILL.
func (g *Group) Stop() { _ = g.lifeline.Close() }

// Start starts cmd, which came from exec.CommandContext, as Begin does. When the
// program exits, the rest of its group is ended, and then cmd.Wait returns the
// program's status. stop ends the group at once, as does the end of the context.
func Start(cmd *exec.Cmd) (stop func(), err error) {
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 3 * killDelay
	g, err := begin(cmd, endLeftovers)
	if err != nil {
		return nil, err
	}
	_ = g.reports.Close()
	return g.Stop, nil
}

// Wait starts cmd as Start does, and waits until its whole group has ended.
func Wait(cmd *exec.Cmd) error {
	stop, err := Start(cmd)
	if err != nil {
		return err
	}
	defer stop()
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil // it succeeded, and a process outside its group held its output open
}

// Run gives cmd its input and waits for it. If it fails, the error is what it
// said on stderr, and carries its exit code. Otherwise that text is returned.
func Run(cmd *exec.Cmd, input string) (output, remark string, err error) {
	stdout, stderr := &Buffer{Limit: 16 << 20}, &Buffer{Limit: 8 << 10}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), stdout, stderr
	err = Wait(cmd)
	if err == nil {
		return stdout.String(), stderr.String(), nil
	}
	code := exit.Code(max(1, cmd.ProcessState.ExitCode()))
	return stdout.String(), "", code.Errorf("%s", cmp.Or(stderr.String(), err.Error()))
}

// Isolate gives cmd no terminal, and makes the end of its context kill its
// process group. Unlike with Start, what it leaves running on purpose stays.
func Isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.WaitDelay = time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
