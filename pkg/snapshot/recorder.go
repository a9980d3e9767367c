package snapshot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"hermes/pkg/home"
	"hermes/pkg/internal/child"
	"hermes/pkg/internal/file"
	"hermes/pkg/run"
)

// A Recorder records what one session does to files. It touches nothing until
// the first command or edit. Its failures are warnings, and never stop the work.
// A nil Recorder records nothing.
type Recorder struct {
	store
	run *run.Record
	dir string

	number  int
	turn    *turn       // nil until the turn first writes
	unlock  func()      // releases the turn
	will    *child.Will // notes the moment if this process is killed
	began   time.Time   // by the file system's clock
	scanned bool        // the turn has taken a snapshot, whose ignore rules hold for the rest of it
	gaps    []string    // those that the turn has recorded

	delegated bool // other runs may have added records to the turn

	command  record // the one in progress, if before is set
	before   *node
	unusable error // why the folder gets no snapshots

	last      *node // the folder's saved scan
	lastStamp stamp // of the file that it was read from or written to
	made      map[string]stamp
}

// NewRecorder returns the recorder for a run that works in dir, or nil if snapshots are switched off.
func NewRecorder(h *home.Home, r *run.Record, dir string) *Recorder {
	if !h.Settings.Snapshots.Enabled {
		return nil
	}
	return &Recorder{store: openStore(h), run: r, dir: dir, made: map[string]stamp{}}
}

// BeginTurn says which of the user's messages, counted from 1, the work is for.
func (r *Recorder) BeginTurn(number int) {
	if r == nil {
		return
	}
	r.number = number
	if number == 1 {
		return
	}
	// What a killed run did must be settled before new work is mixed with it.
	if open, _ := file.List(r.path("turns", r.run.Session), ".before"); open != nil {
		if history, err := Open(r.home, r.run.Session); err == nil {
			history.Close()
		}
	}
}

// EndTurn records a command that is still in progress, and lets the turn be undone.
func (r *Recorder) EndTurn() {
	if r == nil || r.turn == nil {
		return
	}
	r.AfterCommand()
	if r.will != nil {
		r.will.Revoke()
	}
	r.unlock()
	r.turn, r.will, r.gaps, r.scanned = nil, nil, nil, false
	r.delegated = false
	r.pruneIfDue()
}

// Wrote reports whether the turn has run a command or made an edit.
func (r *Recorder) Wrote() bool { return r != nil && r.turn != nil }

// Made reports whether the file at path is as one of this session's commands left it.
func (r *Recorder) Made(path string) bool {
	now, err := lstat(file.Resolve(path))
	return r != nil && err == nil && r.made[file.Resolve(path)] == now.stamp
}

// BeforeDelegating must be called before a run is started whose work belongs to this turn.
func (r *Recorder) BeforeDelegating() {
	if r != nil {
		r.delegated = true
		r.warn(r.openTurn())
	}
}

// openTurn makes the turn's file, and locks it against undo. A delegate joins the turn that started it.
func (r *Recorder) openTurn() (err error) {
	if r.turn != nil {
		return nil
	}
	t := r.store.turn(r.run.Session, r.number)
	for _, ancestor := range r.run.Lineage()[1:] {
		if turns := r.turns(ancestor.Session); ancestor.Session != "" && turns != nil {
			t = turns[len(turns)-1]
		}
	}
	if r.unlock, err = file.LockShared(t.file); err != nil {
		return err
	}
	r.turn = t
	r.began = time.Unix(0, fileStamp(t.file).Mtime)
	return nil
}

func (r *Recorder) warn(err error) {
	if err != nil {
		r.home.Warnf("changes to files may not be possible to undo: %v", err)
	}
}

// Gap records that some of the turn's work cannot be undone. why completes "cannot come back: ".
func (r *Recorder) Gap(why string) {
	if r == nil || slices.Contains(r.gaps, why) {
		return
	}
	r.gaps = append(r.gaps, why)
	gap := newRecord(kindGap)
	gap.Note = r.home.Redact(why)
	if r.openTurn() == nil {
		_ = r.turn.append(gap) // a store that cannot be written has been warned of, or has nothing to undo
	}
}

// BeforeCommand takes a snapshot of the working folder.
func (r *Recorder) BeforeCommand(ctx context.Context) { r.begin(ctx, false) }

// Background is BeforeCommand for the time until the next command, in which an earlier one goes on running.
func (r *Recorder) Background(ctx context.Context) { r.begin(ctx, true) }

func (r *Recorder) begin(ctx context.Context, background bool) {
	if r == nil {
		return
	}
	r.AfterCommand()
	root, err := rootOf(r.dir)
	if r.unusable == nil {
		if err == nil {
			err = r.beginCommand(ctx, root, background)
		}
		if err == nil || ctx.Err() != nil {
			return
		}
		r.unusable = err
		r.home.Warnf("what commands do in %s cannot be undone: %v", root, err)
	}
	r.Gap(fmt.Sprintf("what commands did in %s, since %v", root, r.unusable))
}

func (r *Recorder) beginCommand(ctx context.Context, root string, background bool) error {
	if err := r.openTurn(); err != nil {
		return err
	}
	unlock, err := r.lock()
	if err != nil {
		return err
	}
	defer unlock()
	r.command = newRecord(kindCommand)
	r.command.Root, r.command.Background = path(root), background
	// A link to the saved scan is the command's own, whatever other runs do, and costs nothing.
	beforePath := r.turn.beforePath(r.command)
	r.linkLastScan(root, beforePath)
	tree, err := r.takeBefore(ctx, root, r.last, r.scanned)
	if err == nil && !tree.equal(r.last) {
		err = saveTree(beforePath, tree)
	}
	if err == nil && r.will == nil {
		r.will, err = r.newWill()
	}
	if err == nil {
		err = r.turn.append(r.command)
	}
	if err != nil {
		_ = os.Remove(beforePath)
		return err
	}
	r.before, r.scanned = tree, true
	return nil
}

// newWill notes the moment if this process is killed, and has the turn read at
// once. That ends its records before the user's next changes can get into them.
func (r *Recorder) newWill() (*child.Will, error) {
	reader, _ := run.Sibling("hermes-session") // without it, the first diff or undo does so
	args := slices.Concat([]string{r.turn.sibling("died"), "HERMES_RUN="}, r.home.Environ(), []string{reader, "turns", r.turn.session})
	return child.NewWill(`: >"$1"; shift; exec env "$@"`, args...)
}

// dropStaleScan deletes the folder's saved scan if the copies that it names are gone.
func (r *Recorder) dropStaleScan(root string) {
	if !file.Exists(filepath.Join(r.objects.dir, "objects", "pack")) {
		_ = os.Remove(r.treePath(root))
	}
}

// linkLastScan links the folder's saved scan to a new path, and sets last to it, or to nil.
func (r *Recorder) linkLastScan(root, to string) {
	r.dropStaleScan(root)
	if os.Link(r.treePath(root), to) != nil {
		r.last, _ = loadTree(r.treePath(root)) // a file system may have no links
		if r.last != nil && saveTree(to, r.last) != nil {
			r.last = nil
		}
		return
	}
	if now := fileStamp(to); now != r.lastStamp || r.last == nil {
		r.last, _ = loadTree(to) // without it, all files are read again
		r.lastStamp = now
	}
}

// fileStamp leaves out the time that making a link changes.
func fileStamp(name string) stamp {
	var st unix.Stat_t
	_ = unix.Lstat(name, &st)
	s := stateOf(&st).stamp
	s.Ctime = 0
	return s
}

// AfterCommand records what has changed since BeforeCommand.
func (r *Recorder) AfterCommand() {
	if r == nil || r.before == nil {
		return
	}
	if err := r.endCommand(); err != nil {
		r.warn(err)
		r.command.Kind, r.command.Note = kindGap, fmt.Sprintf("what a command did in %s, since %v", r.command.Root, err)
		_ = r.turn.append(r.command)
	}
	_ = os.Remove(r.turn.beforePath(r.command))
	r.before = nil
}

func (r *Recorder) endCommand() error {
	unlock, err := r.lock()
	if err != nil {
		return err
	}
	defer unlock()
	root := string(r.command.Root)
	tree, changes, err := r.takeAfter(root, r.before, r.began)
	if err != nil {
		return err
	}
	r.command.End, r.command.Changes = time.Now(), changes
	for _, c := range changes {
		r.made[string(c.Path)] = c.After.stamp
	}
	if err := r.turn.append(r.command); err != nil {
		return err
	}
	if !tree.equal(r.last) && saveTree(r.treePath(root), tree) == nil { // otherwise the next scan is only slower
		r.last, r.lastStamp = tree, fileStamp(r.treePath(root))
	}
	return nil
}

// Edit calls write, which puts data in the file at name, and records the change.
// It does so wherever the file is, and even if git ignores it.
func (r *Recorder) Edit(name string, data []byte, write func() error) error {
	if r == nil {
		return write()
	}
	edit, err := r.beginEdit(file.Resolve(name), data)
	if err != nil {
		r.warn(err)
		r.Gap(fmt.Sprintf("the edit of %s, since %v", name, err))
		return write()
	}
	writeErr := write()
	planned := edit.Changes
	edit.End, edit.Changes = time.Now(), nil
	for _, c := range planned {
		now, _ := lstat(string(c.Path))
		if !now.exists() || writeErr != nil && !now.isDir() {
			continue
		}
		now.Blob, now.Skip = c.After.Blob, c.After.Skip
		c.After = now
		edit.Changes = append(edit.Changes, c)
	}
	r.warn(r.turn.append(edit))
	return writeErr
}

// maxEditSize is above the size of any file that the file tools read.
const maxEditSize = 64 * megabyte

// beginEdit records an edit as it is expected to turn out: first the file, then the folders that it needs.
func (r *Recorder) beginEdit(name string, data []byte) (record, error) {
	edit := newRecord(kindEdit)
	if err := r.openTurn(); err != nil {
		return edit, err
	}
	unlock, err := r.lock()
	if err != nil {
		return edit, err
	}
	defer unlock()
	c := r.newCopier(maxEditSize)
	before, err := c.current(name)
	after := state{Mode: unix.S_IFREG | 0o644, UID: uint32(os.Getuid()), GID: uint32(os.Getgid())}
	if before.exists() {
		after.Mode, after.UID, after.GID = before.Mode, before.UID, before.GID
	}
	if before.Skip == secret || c.secrets.Holds(name) {
		after.Skip = secret
	} else {
		c.keep(data, &after, before.Blob)
	}
	if err := errors.Join(err, c.close()); err != nil {
		return edit, err
	}
	edit.Changes = []change{{Path: path(name), Before: before, After: after}}
	for dir := filepath.Dir(name); !file.Exists(dir); dir = filepath.Dir(dir) {
		edit.Changes = append(edit.Changes, change{Path: path(dir), After: state{Mode: unix.S_IFDIR | 0o755, UID: after.UID, GID: after.GID}})
	}
	return edit, r.turn.append(edit)
}

// Flips returns, for each of the session's turns that the user has undone or
// redone since the given time, whether it is now undone and which files that changed.
func (r *Recorder) Flips(since time.Time) (flips []Turn) {
	if r == nil {
		return nil
	}
	for _, t := range r.turns(r.run.Session) {
		if info, err := os.Stat(t.file); err != nil || info.ModTime().Before(since.Add(-2*time.Second)) || t.read() != nil {
			continue
		}
		if flip := t.lastFlip(); flip.Begin.After(since) && len(flip.Changes) > 0 {
			flips = append(flips, Turn{Number: t.number, Undone: t.isUndone(), Files: describe(flip.Changes)})
		}
	}
	return flips
}
