// Package screen shows a run on a terminal: the answer as it streams, a line
// for each tool call, and questions for the user.
package screen

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/rivo/uniseg"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/tty"
	"hermes/pkg/agent"
	"hermes/pkg/llm"
)

const (
	frame     = 120 * time.Millisecond
	diffLines = 40
	clearLine = "\r\x1b[K"
)

// A Screen is an agent.Watcher. Progress goes to stderr. A nil Screen shows nothing.
type Screen struct {
	app    *cli.App
	answer *markdown // nil unless the answer streams to stdout

	mu      sync.Mutex
	doing   string // what the status line says; empty for none
	since   time.Time
	drawn   bool
	ticking bool
}

// New returns a screen. If stream is set, it also shows the model's text on stdout.
func New(app *cli.App, stream bool) *Screen {
	s := &Screen{app: app}
	if stream {
		s.answer = &markdown{out: app.Out, width: tty.Stdout.Width, styled: tty.Stdout.Colour()}
	}
	app.BeforeMessage = s.Rest
	return s
}

// Streams reports whether the answer has been shown already.
func (s *Screen) Streams() bool { return s != nil && s.answer != nil }

// Rest finishes whatever is being drawn, and leaves the cursor on an empty line.
func (s *Screen) Rest() {
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.rest()
	}
}

func (s *Screen) rest() {
	s.hideStatus()
	if s.answer != nil {
		s.answer.finish()
	}
}

func (s *Screen) hideStatus() {
	if s.drawn {
		fmt.Fprint(os.Stderr, clearLine)
	}
	s.doing, s.drawn = "", false
}

func (s *Screen) showStatus(doing string) {
	s.rest()
	if s.doing, s.since = doing, time.Now(); !s.ticking && tty.Stderr.Is() && os.Getenv("TERM") != "dumb" {
		s.ticking = true
		go s.tick()
	}
}

func (s *Screen) tick() {
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	for n := 0; ; n++ {
		time.Sleep(frame)
		s.mu.Lock()
		if s.doing != "" && inForeground(os.Stderr) {
			line := fit(fmt.Sprintf("%c %s", spinner[n%len(spinner)], s.doing), fmt.Sprintf(" %.0fs", time.Since(s.since).Seconds()))
			fmt.Fprint(os.Stderr, clearLine, tty.Stderr.Paint(tty.Dim, line))
			s.drawn = true
		}
		s.mu.Unlock()
	}
}

// Asking implements agent.Watcher.
func (s *Screen) Asking() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.showStatus("waiting for the model")
}

// Delta implements agent.Watcher.
func (s *Screen) Delta(d llm.Delta) {
	if d.Restart != "" {
		s.Notice(d.Restart)
		s.Asking()
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case d.Text != "" && s.answer != nil:
		s.hideStatus()
		s.answer.write(d.Text)
	case s.doing != "" && d.Text != "":
		s.doing = "writing"
	case s.doing != "":
		s.doing = "thinking"
	}
}

// Calling implements agent.Watcher.
func (s *Screen) Calling(call llm.ToolCall) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.showStatus(s.describe(call))
}

// Called implements agent.Watcher.
func (s *Screen) Called(o agent.Outcome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rest()
	took := o.Took.Round(time.Millisecond)
	if took > time.Second {
		took = took.Round(100 * time.Millisecond)
	}
	mark, style := "✓", tty.Dim
	if o.Err != nil {
		mark, style = "✗", tty.Yellow
	}
	fmt.Fprintln(os.Stderr, tty.Stderr.Paint(style, fit(mark+" "+s.describe(o.Call), fmt.Sprintf(" (%v)", max(took, time.Millisecond)))))
	if o.Err != nil {
		fmt.Fprintln(os.Stderr, tty.Stderr.Paint(tty.Dim, fit("  "+oneLine(s.app.Home.Redact(o.Err.Error())), "")))
	}
	if lines := strings.SplitAfter(o.Diff, "\n"); len(lines) > 2 {
		lines = lines[2 : len(lines)-1] // the line above has named the file
		fmt.Fprint(os.Stderr, tty.Stderr.Diff(strings.Join(lines[:min(len(lines), diffLines)], "")))
		if len(lines) > diffLines {
			fmt.Fprintln(os.Stderr, tty.Stderr.Paint(tty.Dim, fmt.Sprintf("… and %d more lines", len(lines)-diffLines)))
		}
	}
}

// Notice implements agent.Watcher.
func (s *Screen) Notice(message string) { s.Say(tty.Dim, message) }

// Say shows a line of Hermes's own.
func (s *Screen) Say(style tty.Style, message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rest()
	fmt.Fprintln(os.Stderr, tty.Stderr.Paint(style, s.app.Home.Redact(message)))
}

// describe names a call by its tool and its most telling arguments.
func (s *Screen) describe(call llm.ToolCall) string {
	var args struct{ Action, Command, Pattern, Path, Query, Question, Name, Goal, Content, URLs any }
	_ = json.Unmarshal(call.Arguments, &args)
	words := call.Name
	for _, v := range []any{args.Action, cmp.Or(text(args.Command), text(args.Pattern), text(args.Path), text(args.Query),
		text(args.Question), text(args.Name), text(args.Goal), text(args.URLs), text(args.Content))} {
		words += " " + text(v)
	}
	return oneLine(s.app.Home.Redact(words))
}

func text(v any) string {
	if v == nil {
		return ""
	}
	return fmt.Sprint(v)
}

func oneLine(s string) string { return strings.Join(strings.Fields(s[:min(len(s), 1000)]), " ") }

// fit cuts s so that it and suffix stay on one line.
func fit(s, suffix string) string {
	s = tty.Safe(s)
	room := tty.Stderr.Width() - 1 - len(suffix)
	if uniseg.StringWidth(s) <= room {
		return s + suffix
	}
	head, _ := cutAt(s, room-1)
	return head + "…" + suffix
}

// cutAt splits s after at most the given number of columns.
func cutAt(s string, columns int) (head, rest string) {
	for rest = s; rest != ""; {
		_, after, width, _ := uniseg.FirstGraphemeClusterInString(rest, -1)
		if columns -= width; columns < 0 {
			break
		}
		rest = after
	}
	return s[:len(s)-len(rest)], rest
}
