// Package replica keeps a home's settings and knowledge in git, and merges what
// other machines have learned without ever leaving a conflict marker.
package replica

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
)

// Options say how to sync.
type Options struct {
	Remote   string // remembered; empty for the one from before
	Sessions *bool  // whether to track conversations; remembered
	NoVerify bool   // commit what merely looks like a secret
}

// A Result counts the files that went each way.
type Result struct {
	Committed int  `json:"committed"`
	Received  int  `json:"received"`
	Proposals int  `json:"proposals"` // for conflicts
	Pushed    bool `json:"pushed"`
}

const (
	remoteName = "origin"
	pushTries  = 3
)

type syncer struct {
	repo
	Options
	Result

	conflicts []string     // of the merge under way, for its commit message
	undone    []undoneUnit // what it removes although one side changed it
}

// Sync commits the home, merges the remote into it, and pushes.
func Sync(ctx context.Context, h *home.Home, o Options) (Result, error) {
	s := &syncer{repo: repo{ctx, h}, Options: o}
	unlock, err := file.Lock(h.Path("var", "state", "sync.lock"))
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	err = s.guarded(s.sync)
	return s.Result, err
}

func (s *syncer) sync() error {
	if err := s.prepare(); err != nil {
		return err
	}
	// First, so that a remote that is down does not cost the local history.
	if err := s.locked(func() error { return s.commit("") }); err != nil || s.query("remote", "get-url", remoteName) == "" {
		return err
	}
	branch, err := s.git("symbolic-ref", "--short", "HEAD")
	for try := 1; err == nil; try++ {
		if _, err := s.git("fetch", "--quiet", "--prune", remoteName); err != nil {
			if s.Remote != "" && strings.Contains(err.Error(), "does not appear to be a git repository") {
				return exit.Usage.Errorf("%w", err)
			}
			return exit.Temporary.Errorf("%w", err)
		}
		theirs := s.query("rev-parse", "--verify", "refs/remotes/"+remoteName+"/"+branch)
		if err := s.merge(theirs); err != nil || s.query("rev-parse", "--verify", "HEAD") == theirs {
			return err
		}
		_, err = s.git("push", "--quiet", "--set-upstream", remoteName, branch)
		if err == nil {
			s.Pushed = true
			break
		}
		if try < pushTries && (strings.Contains(err.Error(), "[rejected]") || strings.Contains(err.Error(), "lock ref")) {
			err = nil // another machine was quicker
		}
	}
	return err
}

func (s *syncer) prepare() error {
	var steps [][]string
	if _, err := os.Stat(s.home.Path(".git")); err != nil {
		steps = append(steps, []string{"init", "--quiet", "--initial-branch=main"})
	}
	if s.Remote != "" {
		steps = append(steps,
			[]string{"config", "--", "remote." + remoteName + ".url", s.Remote},
			[]string{"config", "remote." + remoteName + ".fetch", "+refs/heads/*:refs/remotes/" + remoteName + "/*"})
	}
	if s.Sessions != nil {
		steps = append(steps, []string{"config", "hermes.sessions", fmt.Sprint(*s.Sessions)})
	}
	for _, step := range steps {
		if _, err := s.git(step...); err != nil {
			return err
		}
	}
	for _, name := range slices.Concat(trackedFiles, trackedDirs) {
		if _, err := os.Readlink(s.home.Path(name)); err == nil {
			s.home.Warnf("%s is a link, so git keeps the link and not what it leads to", s.home.Path(name))
		}
	}
	trackSessions := s.query("config", "hermes.sessions") == "true"
	return file.Replace(s.home.Path(".git", "info", "exclude"), []byte(excludes(trackSessions)), 0o600)
}

// locked runs f while holding the locks of all that write memories and skills,
// including the Python original.
func (s *syncer) locked(f func() error) error {
	for _, name := range []string{"var/state/journal.lock", "memories/USER.md.lock", "memories/MEMORY.md.lock"} {
		unlock, err := file.Lock(s.home.Path(name))
		if err != nil {
			return err
		}
		defer unlock()
	}
	return f()
}

// commit records the tracked files as they are, as a merge with theirs if that is given.
func (s *syncer) commit(theirs string) error {
	if _, err := s.git("add", "--all", "--no-warn-embedded-repo"); err != nil {
		return err
	}
	if err := s.unstageDebris(); err != nil {
		return err
	}
	head := s.query("rev-parse", "--verify", "HEAD")
	changed, err := s.check(cmp.Or(theirs, head))
	if err != nil {
		_, _ = s.git("reset", "--quiet") // unstage it, so that a manual commit does not include it
		return err
	}
	if theirs == "" && changed == 0 {
		return nil
	}
	commit := theirs
	if behind := head == "" || s.query("merge-base", head, cmp.Or(theirs, head)) == head; changed > 0 || !behind {
		message := strings.Join(append([]string{"Merge on " + home.Host()}, s.conflicts...), "\n\n"+conflictPrefix)
		if theirs == "" {
			message = "Sync from " + home.Host()
		}
		tree, err := s.git("write-tree")
		if err != nil {
			return err
		}
		args := []string{"commit-tree", "-m", message, tree}
		for _, parent := range strings.Fields(head + " " + theirs) {
			args = append(args, "-p", parent)
		}
		if commit, err = s.git(args...); err != nil {
			return err
		}
	}
	if theirs == "" {
		s.Committed += changed
	}
	_, err = s.git("update-ref", "HEAD", commit)
	return err
}
