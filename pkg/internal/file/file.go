// Package file reads with a bound, replaces atomically, and locks.
package file

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"

	"hermes/pkg/exit"
	"hermes/pkg/internal/text"
)

// Read returns the contents of a regular file of at most limit bytes.
func Read(path string, limit int) ([]byte, error) {
	// Without O_NONBLOCK, opening a named pipe would wait for a writer.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, exit.Usage.Errorf("%s is a folder, not a file", path)
	case !info.Mode().IsRegular():
		return nil, exit.Usage.Errorf("%s is not a regular file", path)
	case info.Size() > int64(limit):
		return nil, tooLarge(path, limit)
	}
	return readAll(f, path, int(info.Size()), limit)
}

// ReadAll reads r to its end, and fails if it has more than limit bytes. name is for the error.
func ReadAll(r io.Reader, name string, limit int) ([]byte, error) {
	return readAll(r, name, 0, limit)
}

func readAll(r io.Reader, name string, expected, limit int) ([]byte, error) {
	buf := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	if _, err := buf.ReadFrom(io.LimitReader(r, int64(limit)+1)); err != nil {
		return nil, err
	}
	if buf.Len() > limit {
		return nil, tooLarge(name, limit)
	}
	return buf.Bytes(), nil
}

func tooLarge(name string, limit int) error {
	size := text.Count(limit) + " bytes"
	if limit%(1<<20) == 0 {
		size = fmt.Sprintf("%d MiB", limit>>20)
	}
	return exit.Usage.Errorf("%s is larger than the limit of %s", name, size)
}

// Resolve follows the symbolic links in path, even to a file that does not
// exist yet, and returns the place that a write would land.
func Resolve(path string) string {
	for range 40 { // the kernel's own bound on a chain of links
		if real, err := filepath.EvalSymlinks(path); err == nil {
			return real
		}
		dir := filepath.Dir(path)
		if dir == path {
			break
		}
		dir = Resolve(dir)
		path = filepath.Join(dir, filepath.Base(path))
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = target
		if !filepath.IsAbs(target) {
			path = filepath.Join(dir, target)
		}
		if _, err := os.Stat(path); errors.Is(err, syscall.ELOOP) {
			break
		}
	}
	return path
}

// Replace gives path the contents data, durably and whole or not at all. A
// link stays a link and an existing file keeps its mode; perm is for a new
// one. Missing folders get perm too, plus search permission for whoever may read.
func Replace(path string, data []byte, perm fs.FileMode) error {
	path = Resolve(path)
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, perm|perm&0o444>>2); err != nil {
		return err
	}
	tmp, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(dir), renameio.WithPermissions(perm), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer tmp.Cleanup() //nolint:errcheck // after the rename there is nothing to clean
	if _, err := tmp.Write(data); err != nil {
		return fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
	}

	if err := tmp.CloseAtomicallyReplace(); err != nil {
		return err
	}
	syncDir(dir)
	return nil
}

// ReplaceCache is Replace for a private file that can be made again. It does not wait for
// the disk, so after a power cut the file may be damaged, and its reader must check it.
func ReplaceCache(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	tmp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	if err != nil {
		return err
	}
	_, err = tmp.Write(data)
	err = errors.Join(err, tmp.Close())
	if err == nil {
		err = os.Rename(tmp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(tmp.Name())
	}
	return err
}

// syncDir makes a rename durable on the file systems that can do so.
func syncDir(dir string) {
	if d, err := os.Open(dir); err == nil {
		_ = d.Sync()
		_ = d.Close()
	}
}

// Create opens a private file with os.O_CREATE and flag, making its folder if needed.
func Create(path string, flag int) (*os.File, error) {
	f, err := os.OpenFile(path, flag|os.O_CREATE, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		return os.OpenFile(path, flag|os.O_CREATE, 0o600)
	}
	return f, err
}

// OpenLog opens a private file of lines for appending. A last line that a
// crash left unfinished is ended, so that it cannot spoil the next.
func OpenLog(path string) (*os.File, error) {
	f, err := Create(path, os.O_RDWR|os.O_APPEND)
	if err != nil {
		return nil, err
	}
	if size, err := f.Seek(0, io.SeekEnd); err == nil && size > 0 {
		var last [1]byte
		if _, err := f.ReadAt(last[:], size-1); err == nil && last[0] != '\n' {
			if _, err := f.WriteString("\n"); err != nil {
				return nil, errors.Join(err, f.Close())
			}
		}
	}
	return f, nil
}

// AppendLine adds line and a newline to a private log in one write.
func AppendLine(path string, line []byte) error {
	f, err := OpenLog(path)
	if err != nil {
		return err
	}
	_, err = f.Write(append(line, '\n'))
	return errors.Join(err, f.Close())
}
