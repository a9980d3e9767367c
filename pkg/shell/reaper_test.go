package shell

import (
	"os"
	"path/filepath"
	"testing"
)

// A kill -9 between starting a process and telling the reaper closes the gate unopened.
func TestNothingRunsUnknownToTheReaper(t *testing.T) {
	for opening, wantRun := range map[string]bool{"": false, "\n": true} {
		mark := filepath.Join(t.TempDir(), "ran")
		cmd, err := local{}.command(": >"+Quote(mark), nil)
		if err != nil {
			t.Fatal(err)
		}
		waiting, opener, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		_, _ = opener.WriteString(opening)
		_ = opener.Close()
		cmd.ExtraFiles = []*os.File{waiting}
		runErr := cmd.Run()
		_ = waiting.Close()
		if _, err := os.Stat(mark); (err == nil) != wantRun {
			t.Errorf("given %q, the command ran: %t, want %t (%v)", opening, err == nil, wantRun, runErr)
		}
	}
}
