package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/journal"
	"hermes/pkg/run"
	"hermes/pkg/session"
	"hermes/pkg/snapshot"
)

const replayTimeout = 30 * time.Minute // unless limits.time is set

// homes returns two copies of the user's knowledge, which differ only by the change.
func (p *Prover) homes(s subject) (with, without *home.Home, err error) {
	whole := Arm{Home: p.Home, Knows: true}
	with, errWith := whole.makeHome(filepath.Join(p.scratch, "with"), "")
	without, errWithout := whole.makeHome(filepath.Join(p.scratch, "without"), "")
	if err := errors.Join(errWith, errWithout); err != nil {
		return nil, nil, err
	}
	if s.pending {
		_, err = journal.New(with, nil).Commit("", func(tx *journal.Tx) error { return tx.Apply(s.Change) })
	} else {
		_, err = journal.New(without, nil).Commit("", func(tx *journal.Tx) error { return tx.Revert(s.Change) })
	}
	return with, without, err
}

// replay does a past run again in a copy of its folder, with what knowledge holds, and reports whether its check passed.
func (p *Prover) replay(ctx context.Context, r pastRun, knowledge *home.Home, skills []string) (passed bool, err error) {
	outOfTokens := exit.Limit.Errorf("stopped at the budget; raise it with --max-tokens or learn.prove_tokens")
	if p.Tokens <= 0 {
		return false, outOfTokens
	}
	h, child, err := p.prepare(r, knowledge)
	if err != nil {
		return false, fmt.Errorf("%s cannot be replayed: %w", r.session, err)
	}
	child.Skills = skills // handed over, for a model that would not look
	var user *run.Record
	result, err := user.Spawn(ctx, h, child)
	p.Tokens -= result.Usage.Tokens()
	p.spent.Add(result.Usage)
	switch code := exit.Of(err); {
	case ctx.Err() != nil:
		return false, context.Cause(ctx)
	case code == exit.Limit && p.Tokens <= 0:
		return false, outOfTokens
	case code == exit.Temporary, code == exit.Usage, err != nil && result.Usage.Tokens() == 0: // that says nothing of the change
		return false, fmt.Errorf("%s cannot be replayed: %w", r.session, err)
	}
	return err == nil, nil
}

// prepare makes the folders for one replay, in which nothing but they can be written.
func (p *Prover) prepare(r pastRun, knowledge *home.Home) (*home.Home, run.Child, error) {
	work, temp := filepath.Join(p.scratch, "work"), filepath.Join(p.scratch, "tmp")
	if err := errors.Join(removeAll(work), removeAll(temp), os.Mkdir(temp, 0o700)); err != nil {
		return nil, run.Child{}, err
	}
	root, err := snapshot.Restore(p.Home, r.session, work)
	if err != nil {
		return nil, run.Child{}, err
	}
	below, err := filepath.Rel(root, file.Resolve(r.dir))
	if err != nil || !filepath.IsLocal(below) {
		below = "."
	}
	dir := filepath.Join(work, below)
	h, err := Arm{Home: knowledge, Knows: true, Project: r.dir}.makeHome(filepath.Join(p.scratch, "home"), dir)
	if err != nil {
		return nil, run.Child{}, err
	}
	err = errors.Join(h.Set("terminal.writable", work), h.Set("terminal.pass_env"), h.Set("hooks.end"))

	moved := strings.NewReplacer(r.dir, dir, root, work)
	timeout := cmp.Or(p.Home.Settings.Limits.Time.Duration, replayTimeout)
	return h, run.Child{
		Prompt: moved.Replace(r.prompt),
		Env:    append(os.Environ(), "TMPDIR="+temp), // or all of /tmp could be written
		Spec: run.Spec{
			Dir: dir, NoSession: true, Source: session.SourceLearn, Memory: run.Read,
			Model: r.model, Tools: r.tools, Check: moved.Replace(r.check), MaxTokens: new(p.Tokens), Timeout: &timeout,
			Backend: "local", Sandbox: true, NoNetwork: true, Yes: true,
		},
	}, err
}

// removeAll also removes folders that a replay has left read-only, as Go's module cache is.
func removeAll(dir string) error {
	_ = filepath.WalkDir(dir, func(name string, d os.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
