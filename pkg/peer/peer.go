// Package peer imports the conversations of other agents as sessions. It only reads their files.
//
// A session's own log says which messages it has, so an import can be killed at
// any moment, and the next one adds exactly what is missing.
package peer

import (
	"context"
	"errors"
	"fmt"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/peer/internal/transcript"
)

const lockFile = "var/state/peers.lock"

// Options say what to import.
type Options struct {
	Agent string // claude, codex or pi
	Path  string // a log or a folder of them; by default, the agent's own folders
	Again bool   // also bring back the sessions that the user has deleted

	Progress func(task string, done, total int) // may be nil
}

// A Summary says what an import did.
type Summary struct {
	Logs      int `json:"logs"`      // that were found
	Sessions  int `json:"sessions"`  // that are new
	Messages  int `json:"messages"`  // that are new
	Shortened int `json:"shortened"` // of those messages
	Deleted   int `json:"deleted"`   // sessions that were left out, because the user had deleted them

	// Paths are the logs in the home of all the conversations that were found, new or not.
	Paths []string `json:"-"`
}

type importer struct {
	Options
	Summary
	home     *home.Home
	register *register
	stamps   *stamps
	lines    lineReader
	progress progress
}

// Import adds the messages that the home lacks. It waits for any other import. A log that
// cannot be imported does not stop it, and the summary holds for what was done despite an error.
func Import(ctx context.Context, h *home.Home, o Options) (Summary, error) {
	if transcript.New(o.Agent) == nil {
		return Summary{}, exit.Usage.Errorf("the conversations of %q cannot be read; choose claude, codex or pi", o.Agent)
	}
	unlock, err := file.Lock(h.Path(lockFile))
	if err != nil {
		return Summary{}, err
	}
	defer unlock()
	sources, findErr := findSources(o.Agent, o.Path)
	im := &importer{Options: o, home: h, stamps: loadStamps(h, o.Agent), progress: progress{report: o.Progress}}
	if im.register, err = loadRegister(h); err != nil {
		return Summary{}, err
	}
	im.Logs = len(sources)
	err = errors.Join(findErr, im.importAll(ctx, sources), im.stamps.save())
	im.Paths = im.sessionsOf(sources)
	return im.Summary, err
}

func (im *importer) importAll(ctx context.Context, sources []source) (err error) {
	var changed []source
	for _, src := range sources {
		if old := im.stamps.of(src); im.Again || !old.matches(src) || old.Session != "" && !im.register.has(old.Session) {
			changed = append(changed, src)
			im.progress.total += src.size
		}
	}
	for _, src := range changed {
		failed := im.importLog(ctx, src)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if failed != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", src.path, failed))
		}
	}
	return err
}

func (im *importer) sessionsOf(sources []source) (paths []string) {
	seen := map[string]bool{"": true}
	for _, src := range sources {
		if id := im.stamps.of(src).Session; !seen[id] && file.Exists(logPath(im.home, id)) {
			seen[id] = true
			paths = append(paths, logPath(im.home, id))
		}
	}
	return paths
}

// progress counts the bytes that have been read of the changed logs, as they lie on the disk.
type progress struct {
	done, total int64
	report      func(task string, done, total int)
}

func (p *progress) Write(b []byte) (int, error) {
	p.done += int64(len(b))
	if p.report != nil {
		p.report("importing, in MB", int(min(p.done, p.total)/1e6), int(p.total/1e6)+1)
	}
	return len(b), nil
}
