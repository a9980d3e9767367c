package snapshot

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"hermes/pkg/internal/file"
	"hermes/pkg/internal/text"
)

// objects is a private git repository that is used only to store blobs. It has
// no work tree and no index, so no attribute, filter or hook applies to them.
type objects struct{ dir string }

// git returns a command that sees none of the user's git settings or variables.
func (o objects) git(args ...string) *exec.Cmd {
	settings := []string{"-c", "core.compression=1", "-c", "core.fsync=loose-object", "-c", "core.fsyncMethod=batch"}
	cmd := exec.Command("git", append(settings, args...)...)
	cmd.Dir = o.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_DIR=" + o.dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for the agent, whose work must still be recorded
	cmd.Stderr = &bytes.Buffer{}
	return cmd
}

// gitError adds what git said to its failure.
func gitError(cmd *exec.Cmd, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("git: %w %s", err, text.Excerpt(fmt.Sprint(cmd.Stderr), 300))
}

// output runs git with lines on its stdin.
func (o objects) output(lines []string, args ...string) (string, error) {
	cmd := o.git(args...)
	if len(lines) > 0 {
		cmd.Stdin = strings.NewReader(strings.Join(lines, "\n") + "\n")
	}
	out, err := cmd.Output()
	return string(out), gitError(cmd, err)
}

// create makes the three things by which git knows a repository. Unlike git
// init, it copies no templates, and it is safe in several processes at once.
func (o objects) create() error {
	head := filepath.Join(o.dir, "HEAD")
	if file.Exists(head) && file.Exists(filepath.Join(o.dir, "objects", "pack")) {
		return nil
	}
	return errors.Join(
		os.MkdirAll(filepath.Join(o.dir, "objects", "pack"), 0o700),
		os.MkdirAll(filepath.Join(o.dir, "refs"), 0o700),
		file.Replace(head, []byte("ref: refs/heads/main\n"), 0o600),
	)
}

// A blobID is git's name for some content. The zero value means none.
type blobID [sha1.Size]byte

func idOf(data []byte) (id blobID) {
	h := sha1.New()
	fmt.Fprintf(h, "blob %d\x00", len(data))
	h.Write(data)
	h.Sum(id[:0])
	return id
}

// A blobWriter stores contents through one git process, which it starts with the first.
type blobWriter struct {
	objects
	cmd     *exec.Cmd
	stdin   io.Closer
	pending *bufio.Writer
	written int64
	err     error
}

func (o objects) writer() *blobWriter { return &blobWriter{objects: o} }

func (w *blobWriter) add(data []byte) {
	if w.cmd == nil && w.err == nil {
		w.err = w.start()
	}
	if w.err != nil {
		return
	}
	fmt.Fprintf(w.pending, "blob\ndata %d\n", len(data))
	_, _ = w.pending.Write(data) // a failure comes back from Flush
	w.written += int64(len(data))
}

func (w *blobWriter) start() error {
	if err := w.create(); err != nil {
		return err
	}
	cmd := w.git("fast-import", "--quiet", "--depth=0")
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	w.cmd, w.stdin, w.pending = cmd, stdin, bufio.NewWriterSize(stdin, 64<<10)
	return nil
}

// flush returns once all that was added is stored. The writer can be used again.
func (w *blobWriter) flush() error {
	if w.cmd == nil {
		return w.err
	}
	cmd := w.cmd
	w.cmd = nil
	writeErr := errors.Join(w.pending.Flush(), w.stdin.Close())
	w.err = gitError(cmd, cmd.Wait())
	if w.err == nil {
		w.err = writeErr
	}
	return w.err
}

// A blobReader fetches contents through one git process, which it starts with the first.
type blobReader struct {
	objects
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Reader
}

func (r *blobReader) get(id blobID) ([]byte, error) {
	if r.cmd == nil {
		if err := r.start(); err != nil {
			return nil, err
		}
	}
	fmt.Fprintln(r.stdin, id)
	header, _ := r.stdout.ReadString('\n')
	size, err := strconv.Atoi(strings.TrimSpace(header))
	if err != nil {
		return nil, fmt.Errorf("the copy %s is missing from %s", id, r.dir)
	}
	data := make([]byte, size+1) // git ends it with a newline
	if _, err := io.ReadFull(r.stdout, data); err != nil || idOf(data[:size]) != id {
		return nil, fmt.Errorf("the copy %s in %s is damaged", id, r.dir)
	}
	return data[:size], nil
}

func (r *blobReader) start() error {
	cmd := r.git("cat-file", "--batch=%(objectsize)")
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	r.cmd, r.stdin, r.stdout = cmd, stdin, bufio.NewReader(stdout)
	return nil
}

func (r *blobReader) close() {
	if r.cmd != nil {
		_ = r.stdin.Close()
		_ = r.cmd.Wait() // all that was read has been verified
	}
}

// mergeText makes in current the change that turned base into other. It reports
// false if current has changed the same lines, or if any of them is binary.
func (o objects) mergeText(current, base, other []byte) (merged []byte, clean bool, err error) {
	dir, err := os.MkdirTemp(filepath.Dir(o.dir), "merge-")
	if err != nil {
		return nil, false, err
	}
	defer os.RemoveAll(dir)
	args := []string{"merge-file", "--stdout", "--quiet"}
	for i, data := range [][]byte{current, base, other} {
		path := filepath.Join(dir, strconv.Itoa(i))
		if err := os.WriteFile(path, data, 0o600); err != nil {
			return nil, false, err
		}
		args = append(args, path)
	}
	merged, err = o.git(args...).Output()
	if _, conflicted := errors.AsType[*exec.ExitError](err); conflicted {
		return nil, false, nil
	}
	return merged, err == nil, err
}
