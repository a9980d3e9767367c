package shell

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/internal/text"
)

const (
	// The kernel allows one argument 128 KiB, and quoting takes some.
	scriptLimit = 100_000
	// grace is the time between SIGTERM and SIGKILL.
	grace = time.Second
)

// NoSuchDir is the status of a command whose folder cannot be entered.
const NoSuchDir = 119

// A Process is a command that has been started.
type Process struct {
	shell  *Shell
	tag    string
	cmd    *exec.Cmd
	stdin  *os.File
	output *capture
	done   chan struct{}
	status int
}

// wrap makes script report its status and folder behind tag, at the end of its
// output. That is the only channel that every back end has.
func wrap(script, dir, tag string) string {
	return fmt.Sprintf(`exec 2>&1 9>&1; trap 'printf "\n%s %%d %%s\n" "$?" "$PWD" >&9' EXIT; cd %s || exit %d; eval %s`,
		tag, quotePath(cmp.Or(dir, ".")), NoSuchDir, Quote(script))
}

func (s *Shell) start(script, dir string, withStdin bool) (*Process, error) {
	p := &Process{shell: s, tag: "hermes-" + rand.Text()[:16], done: make(chan struct{})}
	wrapped := wrap(script, dir, p.tag)
	switch {
	case len(wrapped) > scriptLimit:
		return nil, fmt.Errorf("the command is longer than the limit of %s bytes; put it in a file", text.Count(scriptLimit))
	case strings.ContainsRune(wrapped, 0):
		return nil, errors.New("a command cannot hold a NUL byte")
	}
	if r, ok := s.backend.(*remote); ok {
		if err := r.start(&s.reaper); err != nil {
			return nil, err
		}
		wrapped = r.killable(wrapped, p.tag)
	}
	var err error
	if p.cmd, err = s.backend.command(wrapped, s.environ()); err != nil {
		return nil, err
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	p.cmd.Stdout, p.cmd.Stderr = w, w
	if withStdin {
		var stdin *os.File
		if stdin, p.stdin, err = os.Pipe(); err != nil {
			return nil, errors.Join(err, r.Close())
		}
		defer stdin.Close()
		p.cmd.Stdin = stdin
	}
	// A session of its own: no terminal to prompt on, and one group to kill.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := s.reaper.start(p); err != nil {
		_ = p.stdin.Close()
		return nil, errors.Join(err, r.Close())
	}
	p.output = newCapture(r)
	go p.wait()
	return p, nil
}

func (p *Process) wait() {
	_ = p.cmd.Wait() // the state says all
	p.status = p.cmd.ProcessState.ExitCode()
	if ws, ok := p.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && ws.Signaled() {
		p.status = int(exit.BySignal(ws.Signal()))
	}
	p.output.finish()
	_ = p.stdin.Close()
	close(p.done)
}

// Done is closed when the command has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Result returns the output so far and, once the command has ended, its status.
func (p *Process) Result() Result {
	var r Result
	select {
	case <-p.done:
		r.Status = p.status
	default:
	}
	r.Output = p.output.String()
	// A subshell may have run the trap too, so the last report is the one that counts.
	for {
		before, report, found := strings.Cut(r.Output, "\n"+p.tag+" ")
		if !found {
			return r
		}
		report, after, _ := strings.Cut(report, "\n")
		status, dir, _ := strings.Cut(report, " ")
		if n, err := strconv.Atoi(status); err == nil && r.Status < 128 {
			r.Status = n
		}
		r.Output, r.Dir = before+after, dir
	}
}

// Write sends data to the command's stdin, unless it has stopped reading.
func (p *Process) Write(data string) error {
	_ = p.stdin.SetWriteDeadline(time.Now().Add(5 * time.Second))
	if _, err := p.stdin.WriteString(data); err != nil {
		return errors.New("the process is not reading its stdin")
	}
	return nil
}

// CloseStdin ends the command's input.
func (p *Process) CloseStdin() { _ = p.stdin.Close() }

// Kill ends the command and all that it started, and waits for that.
func (p *Process) Kill() {
	if script := p.shell.backend.kill(p.tag); script != "" {
		_ = exec.Command("/bin/sh", "-c", script).Run() // the local end is killed regardless
	}
	group := -p.cmd.Process.Pid
	_ = syscall.Kill(group, syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(grace):
	}
	_ = syscall.Kill(group, syscall.SIGKILL)
	<-p.done
}
