package file

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReplaceKeepsLinksAndModes(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Symlink("dotfiles/real", "link"))
	must(t, Replace("link", []byte("one"), 0o600))
	must(t, os.Chmod("dotfiles/real", 0o664))
	must(t, Replace("link", []byte("two"), 0o600))
	got, err := os.ReadFile("dotfiles/real")
	must(t, err)
	info, err := os.Stat("link")
	must(t, err)
	if string(got) != "two" || info.Mode() != 0o664 {
		t.Errorf("got %q with mode %v", got, info.Mode())
	}
}

func TestAFailedReplaceLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(dir, "folder", "inside"), 0o700))
	if err := Replace(filepath.Join(dir, "folder"), []byte("x"), 0o600); err == nil {
		t.Fatal("a folder was replaced")
	}
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("left %v", left)
	}
}

func TestResolveEndsOnALoop(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Symlink("a/x", "a"))
	if got := Resolve("a/b"); !strings.HasSuffix(got, "b") {
		t.Errorf("got %q", got)
	}
}

func TestReadRefuses(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("big", make([]byte, 1001), 0o600))
	must(t, syscall.Mkfifo("fifo", 0o600))
	for path, want := range map[string]string{"big": "limit of 1,000 bytes", "fifo": "not a regular file", ".": "is a folder"} {
		if _, err := Read(path, 1000); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestAppendLineEndsATornLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	must(t, os.WriteFile(path, []byte("tor"), 0o600))
	must(t, AppendLine(path, []byte("whole")))
	if got, _ := os.ReadFile(path); string(got) != "tor\nwhole\n" {
		t.Errorf("got %q", got)
	}
}

func TestTryLock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "lock")
	unlock, err := Lock(path)
	must(t, err)
	if _, err := TryLock(path); !errors.Is(err, ErrLocked) {
		t.Errorf("while held: %v", err)
	}
	unlock()
	_, err = TryLock(path)
	must(t, err)
}
