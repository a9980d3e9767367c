// Package progress draws a bar on stderr for work that turns out to be long. It
// is a package of its own so that only its users pay for the library's start-up.
package progress

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/tty"
)

// Work of fewer steps than manySteps gets a bar only once it has taken this long.
const (
	manySteps = 100
	patience  = 300 * time.Millisecond
)

// A Bar shows one task at a time.
type Bar struct {
	wanted bool
	task   string
	began  time.Time
	bar    *progressbar.ProgressBar
}

// New returns a bar that is drawn only if someone is watching, and that makes
// way for the app's messages.
func New(app *cli.App) *Bar {
	b := &Bar{wanted: !app.Quiet && tty.Stderr.Is() && os.Getenv("TERM") != "dumb"}
	app.BeforeMessage = b.Clear
	return b
}

// Set shows how far a task has come.
func (b *Bar) Set(task string, done, total int) {
	if task != b.task {
		b.Clear()
		b.task, b.began = task, time.Now()
	}
	if !b.wanted || total < manySteps && time.Since(b.began) < patience {
		return
	}
	if b.bar == nil {
		b.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(task),
			progressbar.OptionSetWidth(20), progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	}
	_ = b.bar.Set(done)
}

// Clear takes the bar off the screen.
func (b *Bar) Clear() {
	if b.bar != nil {
		_ = b.bar.Clear()
		b.bar = nil
	}
}
