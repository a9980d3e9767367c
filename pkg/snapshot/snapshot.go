// Package snapshot records what the agent does to the user's files, shows it,
// and takes it back.
//
// A Recorder compares the working folder before and after each command, and is
// told of each edit by a file tool. So what the user changes while the model is
// thinking is not taken for the agent's work. The store is in var/state/snapshots:
//
//	git/                       a bare repository that holds the contents, as blobs
//	trees/HASH                 the last scan of a working folder, so that the next reads only what changed
//	starts/SESSION             the scan before a session with a check began, from which it can be replayed
//	turns/SESSION/N.jsonl      the changes of a session's turn N, and each undo and redo of them
//	turns/SESSION/N.ID.before  the scan before a command that has not ended yet
//	turns/SESSION/N.died       made at the moment when the turn's process was killed
//
// Contents are written before any record that names them, and a record before
// the files that it describes are changed.
package snapshot

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/policy"
)

const megabyte = 1 << 20

type store struct {
	home    *home.Home
	objects objects
}

func openStore(h *home.Home) store {
	s := store{home: h}
	s.objects = objects{s.path("git")}
	return s
}

func (s store) path(elem ...string) string {
	return s.home.Path("var", "state", "snapshots", filepath.Join(elem...))
}

func (s store) treePath(root string) string {
	sum := sha256.Sum256([]byte(root))
	return s.path("trees", fmt.Sprintf("%x", sum[:12]))
}

// lock keeps Prune out, which would delete contents that no record names yet.
func (s store) lock() (unlock func(), err error) { return file.LockShared(s.path("lock")) }

// newCopier returns a copier for files of up to limit bytes. The caller closes it.
func (s store) newCopier(limit int64) *copier {
	return &copier{store: s, limit: limit, secrets: policy.FindSecrets(s.home), blobs: s.objects.writer()}
}
