package snapshot

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
)

// KeepStart saves the working folder as a session finds it, so that its first turn can be replayed.
func (r *Recorder) KeepStart(ctx context.Context) error {
	if r == nil {
		return nil
	}
	root, err := rootOf(r.dir)
	if err != nil {
		return err
	}
	unlock, err := r.lock()
	if err != nil {
		return err
	}
	defer unlock()
	r.dropStaleScan(root)
	last, _ := loadTree(r.treePath(root)) // without it, all files are read
	tree, err := r.takeBefore(ctx, root, last, false)
	if err != nil {
		return err
	}
	if !tree.equal(last) {
		_ = saveTree(r.treePath(root), tree) // otherwise the next scan is only slower
	}
	tree.name = root
	return saveTree(r.path("starts", r.run.Session), tree)
}

// Starts returns the sessions whose first state is kept, oldest first.
func Starts(h *home.Home) ([]string, error) { return file.Names(openStore(h).path("starts"), "") }

// Restore makes the new folder dir a copy of the folder in which a session started, and returns where that was.
// Secret and very large files are left out. An ignored folder that has not changed since, such as one of
// installed packages, becomes a link to the real one.
func Restore(h *home.Home, session, dir string) (root string, err error) {
	s := openStore(h)
	unlock, err := s.lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	tree, err := loadTree(s.path("starts", session))
	if err != nil {
		return "", err
	}
	blobs := &blobReader{objects: s.objects}
	defer blobs.close()
	return tree.name, restore(tree, tree.name, dir, blobs)
}

func restore(n *node, from, to string, blobs *blobReader) error {
	switch {
	case n.isDir() && n.Skip == ignored:
		if now, _ := lstat(from); now.isDir() && now.Mtime == n.Mtime {
			return os.Symlink(from, to)
		}
		return nil
	case n.Skip != 0:
		return nil
	case n.isDir():
		err := os.Mkdir(to, 0o700)
		for i := 0; i < len(n.children) && err == nil; i++ {
			child := &n.children[i]
			err = restore(child, filepath.Join(from, child.name), filepath.Join(to, child.name), blobs)
		}
		return err
	}
	content, err := blobs.get(n.Blob)
	if err != nil {
		return err
	}
	if n.isLink() {
		return os.Symlink(string(content), to)
	}
	return os.WriteFile(to, content, fs.FileMode(n.Mode).Perm())
}
