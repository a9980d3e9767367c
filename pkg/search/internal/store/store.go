// Package store keeps a Bluge index fit for short-lived processes.
//
// Bluge holds the postings. Everything that says which of its files are current
// lives in one checksummed manifest, whose rename is the only commit, so a crash
// at any moment leaves the previous index. Bluge's snapshot travels inside the
// manifest and is never read from a damaged file. Its scoring is not used.
//
//	manifest  the catalog, Bluge's snapshot, and a checksum for each other file
//	rows      one Row for each passage, by id; only ever appended to
//	N.seg     Bluge's segments
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"

	"github.com/blugelabs/bluge/index"
	"golang.org/x/sys/unix"
)

// ErrDamaged means that the index must be reset.
var ErrDamaged = errors.New("the index is damaged")

// An Index is a view of the index that other processes cannot disturb.
type Index struct {
	Catalog

	disk   *disk
	lock   *os.File
	reader *index.Snapshot // nil while the index is empty
	rows   []byte

	manifest []byte // mapped; the paths in Files point into it
}

// Open locks and opens the index in dir, which is empty if it was missing,
// damaged or of another version. If volatile is set or dir cannot be written,
// changes stay in memory.
func Open(dir string, volatile bool) *Index {
	volatile = volatile || os.MkdirAll(dir, 0o700) != nil || unix.Access(dir, unix.W_OK) != nil
	ix := &Index{disk: newDisk(dir, volatile), lock: lock(dir)}
	if err := Guard(ix.load); err != nil {
		ix.Reset()
	}
	return ix
}

// Peek opens the index for reading, without waiting for a writer. If one
// removes a segment at that very moment, the index is empty.
func Peek(dir string) *Index {
	ix := &Index{disk: newDisk(dir, true)}
	if err := Guard(ix.load); err != nil {
		ix.Reset()
	}
	return ix
}

// lock locks the folder itself, which works even in a read-only home.
func lock(dir string) *os.File {
	f, err := os.Open(dir)
	for err == nil && syscall.Flock(int(f.Fd()), syscall.LOCK_EX) == syscall.EINTR {
		continue
	}
	return f
}

// Guard turns a panic or a memory fault in f into ErrDamaged. Bluge reacts to
// corrupt files in those ways.
func Guard(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrDamaged, cause)
		}
	}()
	return f()
}

func (ix *Index) load() error {
	info, err := os.Stat(ix.disk.path(manifestName))
	if err != nil {
		return err
	}
	if ix.manifest, err = mapFile(ix.disk.path(manifestName), info.Size()); err != nil {
		return err
	}
	if err := decodeManifest(ix.manifest, &ix.Catalog, ix.disk); err != nil {
		return err
	}
	if err := ix.disk.verify(false); err != nil {
		return err
	}
	return ix.attach()
}

// attach maps the rows and opens Bluge's latest snapshot.
func (ix *Index) attach() (err error) {
	ix.detach()
	if ix.disk.snapshot == nil {
		return nil
	}
	if ix.rows, err = ix.disk.read(rowsName); err != nil {
		return err
	}
	ix.reader, err = index.OpenReader(ix.disk.config())
	return err
}

func (ix *Index) detach() {
	if ix.reader != nil {
		_ = ix.reader.Close()
	}
	ix.disk.unmap()
	ix.reader, ix.rows = nil, nil
}

// Verify reads the whole index, to find damage that no file's time reveals.
func (ix *Index) Verify() error { return ix.disk.verify(true) }

// Reset empties the index.
func (ix *Index) Reset() {
	ix.detach()
	ix.Catalog = Catalog{}
	ix.disk = newDisk(ix.disk.dir, ix.disk.volatile)
	if !ix.Volatile() {
		_ = removeContents(ix.disk.dir) // the next commit overwrites or removes what is left
	}
}

// Erase removes the index in dir.
func Erase(dir string) error {
	defer lock(dir).Close()
	return removeContents(dir)
}

func removeContents(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, e := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, e.Name())))
	}
	return err
}

// Volatile reports whether changes are lost when the index is closed.
func (ix *Index) Volatile() bool { return ix.disk.volatile }

// Reverified reports whether files had to be checksummed because their stamps had
// changed, as after copying a home. An Update saves the new stamps.
func (ix *Index) Reverified() bool { return ix.disk.reverified }

// Unlock lets other processes in. The index can still be read.
func (ix *Index) Unlock() { _ = ix.lock.Close() }

// Close releases the index. The paths in Files must not be used afterwards.
func (ix *Index) Close() {
	ix.detach()
	ix.Unlock()
	if ix.manifest != nil {
		_ = syscall.Munmap(ix.manifest)
	}
}
