package shell

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// A reaper is a small sh that outlives this process by a moment. It is told,
// line by line, how to clean up as things stand, and does the last thing it was
// told when its stdin closes. So even kill -9 leaves no command running.
type reaper struct {
	mu      sync.Mutex
	cmd     *exec.Cmd
	orders  io.WriteCloser
	running []*Process
	last    string // what releases the back end
}

const reaperScript = `while IFS= read -r line; do orders=$line; done; eval "$orders"`

// gate begins the script of each process. It holds the process back until the reaper
// has been told of it, and ends it if this one dies before that.
const gate = `read -r _ <&3 || exit; exec 3<&-; `

func (r *reaper) launch() (err error) {
	if r.cmd != nil {
		return nil
	}
	cmd := exec.Command("/bin/sh", "-c", reaperScript)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if r.orders, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	r.cmd = cmd
	return nil
}

// start starts p and answers for its end.
func (r *reaper) start(p *Process) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.launch(); err != nil {
		return err
	}
	waiting, opener, err := os.Pipe()
	if err != nil {
		return err
	}
	defer waiting.Close()
	defer opener.Close()
	p.cmd.ExtraFiles = []*os.File{waiting}
	if err := p.cmd.Start(); err != nil {
		return err
	}
	r.running, r.last = append(r.running, p), p.shell.backend.close()
	r.update()
	_, _ = opener.WriteString("\n") // cannot fail while both ends are open here
	return nil
}

// finally sets what is done after the processes are gone.
func (r *reaper) finally(script string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.launch(); err != nil {
		return err
	}
	r.last = script
	r.update()
	return nil
}

func (r *reaper) update() {
	// An empty group is forgotten, for its number may be given to a stranger.
	r.running = slices.DeleteFunc(r.running, func(p *Process) bool { return syscall.Kill(-p.cmd.Process.Pid, 0) != nil })
	var groups strings.Builder
	for _, p := range r.running {
		fmt.Fprintf(&groups, " -%d", p.cmd.Process.Pid)
	}
	orders := r.last
	if len(r.running) > 0 {
		orders = fmt.Sprintf("kill -s TERM --%s; sleep 0.1; kill -s KILL --%[1]s; %s", &groups, r.last)
	}
	_, _ = io.WriteString(r.orders, orders+"\n") // if the reaper was killed, nothing more can be done
}

func (r *reaper) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cmd != nil {
		r.update()
		_ = r.orders.Close()
		_ = r.cmd.Wait()
		r.cmd = nil
	}
}
