// Package cmdtest runs the built commands as a user would, in a scratch home
// and against a scripted model. Only tests import it.
package cmdtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Root returns the top of the source tree.
var Root = sync.OnceValue(func() string {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		panic(err)
	}
	return filepath.Dir(strings.TrimSpace(string(out)))
})

// build makes the commands in a folder that lasts, so that all test packages
// share one link of each. They have the race detector if the test has.
var build = sync.OnceValues(func() (string, error) {
	dir, args := filepath.Join(Root(), "build", "test"), []string{"build"}
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		dir, args = dir+"-race", append(args, "-race")
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	cmd := exec.Command("go", append(args, "-buildvcs=false", "-ldflags=-s -w", "-o", dir, "./cmd/...")...)
	cmd.Dir = Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return dir, nil
})

// Bin returns the folder that holds the commands, freshly built.
func Bin(t testing.TB) string {
	t.Helper()
	dir, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Environ returns a whole environment whose home is work/home. Nothing of the
// developer's is in it but PATH, and no model server is looked for.
func Environ(t testing.TB, work string) []string {
	t.Helper()
	// A detached reviewer may still be writing when the folder is to be removed.
	t.Cleanup(func() {
		if !Idle(work) {
			t.Errorf("processes are left: %q", survivors(filepath.Join(work, "home")))
		}
	})
	return environ(t, work)
}

func environ(t testing.TB, work string) []string {
	t.Helper()
	home := filepath.Join(work, "home")
	if err := os.MkdirAll(filepath.Join(home, ".hermes"), 0o700); err != nil {
		t.Fatal(err)
	}
	return []string{
		"HOME=" + home,
		"H=" + filepath.Join(home, ".hermes"),
		"BIN=" + Bin(t),
		"PATH=" + Bin(t) + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"TZ=UTC",
		"HERMES_LOCAL_SERVERS=none",
		"GORACE=atexit_sleep_ms=0",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.org",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.org",
	}
}

// Idle waits until no process has work/home as its home, and reports whether that came about.
func Idle(work string) bool {
	return Eventually(func() bool { return survivors(filepath.Join(work, "home")) == nil })
}

// survivors returns the processes that have the given home, where /proc can tell. One may start
// another and end while the list is being read, so it lists them again until there is no new one.
func survivors(home string) (commands []string) {
	seen := map[string]bool{}
	for before := -1; len(seen) > before; {
		before = len(seen)
		paths, _ := filepath.Glob("/proc/[0-9]*/environ")
		for _, path := range paths {
			if seen[path] {
				continue
			}
			seen[path] = true
			if env, _ := os.ReadFile(path); strings.Contains(string(env), "HOME="+home+"\x00") {
				command, _ := os.ReadFile(filepath.Dir(path) + "/cmdline")
				commands = append(commands, string(command))
			}
		}
	}
	return commands
}
