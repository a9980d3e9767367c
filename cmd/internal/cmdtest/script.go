package cmdtest

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"github.com/rogpeppe/go-internal/testscript"
)

// Commands are extra commands for scripts.
type Commands = map[string]func(ts *testscript.TestScript, neg bool, args []string)

// Scripts runs testdata/DIR/*.txtar. In them $H is the Hermes home, which is
// home/.hermes, and there are these commands beside testscript's own:
//
//	model FILE [NAME]  serve the replies in FILE at $NAME_URL ($MODEL_URL), saving requests in requests/ (NAME/)
//	requests N [NAME]  it has had exactly N requests; NAME may be requests/listen and the like
//	learned            wait until learning in the background has ended
//	status N CMD...    run CMD, which must exit with N
//	await FILE         wait until FILE exists and is not empty
//	gone FILE          wait until the process whose id is in FILE has ended
//	idle               wait until no process has this home; for one that may be killed before it writes its id
//
// Without a NAME, model also makes itself the model in config.toml. Commands
// have no controlling terminal, even when the tests do.
func Scripts(t *testing.T, dir string, extra ...Commands) {
	commands := Commands{"model": model, "requests": requests, "status": status, "await": await, "gone": gone, "idle": idle, "learned": learned}
	for _, more := range extra {
		maps.Copy(commands, more)
	}
	Bin(t)
	leaveTerminal()
	testscript.Run(t, testscript.Params{
		Dir:       filepath.Join(Root(), "testdata", dir),
		Cmds:      commands,
		Condition: condition,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, environ(t, env.WorkDir)...)
			return nil
		},
	})
}

// condition adds [landlock], which holds where the sandbox can be enforced, and [browser], which holds under make test-page.
func condition(name string) (bool, error) {
	switch name {
	case "landlock":
		version, err := landlock.LandlockGetABIVersion()
		return err == nil && version >= 3, nil
	case "browser":
		return os.Getenv("HERMES_TEST_BROWSER") != "", nil
	}
	return false, fmt.Errorf("unknown condition %q", name)
}

// leaveTerminal keeps commands under test from asking the developer questions.
func leaveTerminal() { _, _ = syscall.Setsid() }

func requestDir(ts *testscript.TestScript, args []string) string {
	name := "requests"
	if len(args) > 1 {
		name = args[1]
	}
	return filepath.Join(ts.Getenv("WORK"), name)
}

func model(ts *testscript.TestScript, _ bool, args []string) {
	server, err := NewModel(ts.ReadFile(args[0]), requestDir(ts, args))
	ts.Check(err)
	ts.Defer(server.Close)
	ts.Defer(func() { learningEnds(ts.Getenv("WORK")) }) // or it would write while the folder is removed
	if len(args) > 1 {
		ts.Setenv(strings.ToUpper(args[1])+"_URL", server.URL)
		return
	}
	ts.Setenv("MODEL_URL", server.URL)
	ts.Check(server.Configure(ts.Getenv("H")))
}

func requests(ts *testscript.TestScript, _ bool, args []string) {
	seen, err := filepath.Glob(filepath.Join(requestDir(ts, args), "*.json"))
	ts.Check(err)
	if fmt.Sprint(len(seen)) != args[0] {
		ts.Fatalf("the model had %d requests, want %s", len(seen), args[0])
	}
}

func status(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exited, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exited.ExitCode()
	} else {
		ts.Check(err)
	}
	if fmt.Sprint(code) != args[0] {
		ts.Fatalf("exit status %d, want %s", code, args[0])
	}
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	if !Eventually(func() bool {
		info, err := os.Stat(ts.MkAbs(args[0]))
		return err == nil && info.Size() > 0
	}) {
		ts.Fatalf("%s never appeared", args[0])
	}
}

func gone(ts *testscript.TestScript, _ bool, args []string) {
	pid, err := strconv.Atoi(strings.TrimSpace(ts.ReadFile(args[0])))
	ts.Check(err)
	if !Eventually(func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
	}) {
		ts.Fatalf("process %d is still running", pid)
	}
}

func idle(ts *testscript.TestScript, _ bool, _ []string) {
	if !Idle(ts.Getenv("WORK")) {
		ts.Fatalf("processes are left: %q", survivors(ts.Getenv("HOME")))
	}
}

func learned(ts *testscript.TestScript, _ bool, _ []string) {
	if !learningEnds(ts.Getenv("WORK")) {
		ts.Fatalf("hermes-learn is still running")
	}
}

// Eventually polls until done is true. The deadline only keeps a broken test from hanging.
func Eventually(done func() bool) bool {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if done() {
			return true
		}
	}
	return false
}
