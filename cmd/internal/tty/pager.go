package tty

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"

	"github.com/kballard/go-shellquote"
	"golang.org/x/term"
)

// Page writes text, already painted, to out, which stands for stdout. If that is
// a terminal too small for it, the text goes through $PAGER or less instead.
func Page(out io.Writer, text string) {
	if pager := pagerFor(text); pager != nil {
		// Ctrl-C is the pager's to handle; leaving first would strand it on the terminal.
		interrupts := make(chan os.Signal, 1)
		signal.Notify(interrupts, os.Interrupt)
		defer signal.Stop(interrupts)
		if pager.Start() == nil {
			_ = pager.Wait() // quitting early is no failure
			return
		}
	}
	_, _ = io.WriteString(out, text)
}

func pagerFor(text string) *exec.Cmd {
	width, height, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width == 0 || os.Getenv("TERM") == "dumb" {
		return nil
	}
	rows := 0
	for line := range strings.Lines(text) {
		rows += 1 + len(line)/width
	}
	command, set := os.LookupEnv("PAGER")
	if !set {
		command = "less"
	}
	args, err := shellquote.Split(command)
	if err != nil || len(args) == 0 || rows < height {
		return nil
	}
	pager := exec.Command(args[0], args[1:]...)
	pager.Stdin, pager.Stdout, pager.Stderr = strings.NewReader(text), os.Stdout, os.Stderr
	pager.Env = append(os.Environ(), "LESS="+cmp.Or(os.Getenv("LESS"), "-FX")+" -R")
	return pager
}
