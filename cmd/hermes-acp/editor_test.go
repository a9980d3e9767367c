package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"hermes/cmd/internal/cmdtest"
)

// An editor speaks to hermes-acp for a script, in plain JSON and without the SDK.
type editor struct {
	*testscript.TestScript
	agent    *exec.Cmd
	in       io.WriteCloser
	out      *bufio.Reader
	lastID   int
	question json.RawMessage   // the id of the agent's latest request
	calls    map[string]string // short names for the ids of tool calls
}

var editors sync.Map // by script

// editorCommands are for scripts. Those that read print each message on a line, with its keys in order. In
// their JSON, $S is the latest new session, and other variables are expanded too; $$ is a dollar sign.
//
//	editor [FLAG...]    start hermes-acp, with stderr in the file agent.log
//	call METHOD PARAMS  send a request, and read up to its response; with ! that must be an error
//	send METHOD PARAMS  send a request
//	line FILE|JSON      send anything
//	read REGEXP         read up to a message that matches
//	reply RESULT        answer the agent's latest request
//	quit STATUS [TERM]  close stdin or send the signal, and read to the end
//
// In place of METHOD PARAMS, "new [DIR]" begins a session and "prompt TEXT" prompts $S.
var editorCommands = cmdtest.Commands{
	"editor": startEditor,
	"call":   withEditor((*editor).call),
	"send":   withEditor(func(e *editor, _ bool, args []string) { e.request(args) }),
	"line":   withEditor((*editor).line),
	"read":   withEditor(func(e *editor, _ bool, args []string) { e.readUntil(args[0]) }),
	"reply":  withEditor((*editor).reply),
	"quit":   withEditor((*editor).quit),
}

func withEditor(f func(*editor, bool, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, neg bool, args []string) {
		e, _ := editors.Load(ts)
		f(e.(*editor), neg, args)
	}
}

func startEditor(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("env", "-0"))
	cmd := exec.Command(ts.Getenv("BIN")+"/hermes-acp", args...)
	cmd.Env, cmd.Dir = strings.Split(strings.TrimSuffix(ts.ReadFile("stdout"), "\x00"), "\x00"), "/"
	log, err := os.Create(ts.MkAbs("agent.log"))
	ts.Check(err)
	defer log.Close()
	cmd.Stderr = log
	in, err := cmd.StdinPipe()
	ts.Check(err)
	out, err := cmd.StdoutPipe()
	ts.Check(err)
	ts.Check(cmd.Start())
	stuck := time.AfterFunc(3*time.Minute, func() { _ = cmd.Process.Kill() }) // only keeps a broken test from hanging
	ts.Defer(func() {
		stuck.Stop()
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	editors.Store(ts, &editor{TestScript: ts, agent: cmd, in: in, out: bufio.NewReader(out), calls: map[string]string{}})
}

func (e *editor) write(line string) {
	_, err := fmt.Fprintln(e.in, os.Expand(line, func(name string) string {
		if name == "$" {
			return name
		}
		return e.Getenv(name)
	}))
	e.Check(err)
}

func (e *editor) request(args []string) {
	method, params := args[0], strings.Join(args[1:], " ")
	switch method {
	case "new":
		method, params = "session/new", fmt.Sprintf(`{"cwd":%q,"mcpServers":[]}`, e.MkAbs(params))
	case "prompt":
		method, params = "session/prompt", fmt.Sprintf(`{"sessionId":"$S","prompt":[{"type":"text","text":%q}]}`, params)
	}
	e.lastID++
	e.write(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, e.lastID, method, params))
}

func (e *editor) call(neg bool, args []string) {
	e.request(args)
	response := e.readUntil(fmt.Sprintf(`^{("error":.*,"id":%d}$|"id":%[1]d,"result")`, e.lastID))
	if failed := strings.HasPrefix(response, `{"error"`); failed != neg {
		e.Fatalf("unexpected response %s", response)
	}
}

func (e *editor) line(_ bool, args []string) {
	if b, err := os.ReadFile(e.MkAbs(args[0])); err == nil {
		args[0] = string(b)
	}
	e.write(args[0])
}

func (e *editor) reply(_ bool, args []string) {
	e.write(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, e.question, args[0]))
}

func (e *editor) readUntil(pattern string) string {
	wanted := regexp.MustCompile(pattern)
	for {
		message, ok := e.read()
		if !ok {
			e.Fatalf("stdout ended before %s; stderr has %s", pattern, e.ReadFile("agent.log"))
		}
		if wanted.MatchString(message) {
			return message
		}
	}
}

var callID = regexp.MustCompile(`"[A-Z2-7]{26}"`)

func (e *editor) read() (message string, ok bool) {
	line, err := e.out.ReadBytes('\n')
	if err != nil && len(line) == 0 {
		return "", false
	}
	var fields map[string]any
	if json.Unmarshal(line, &fields) != nil || fields["jsonrpc"] != "2.0" {
		e.Fatalf("stdout has something other than the protocol: %s", line)
	}
	delete(fields, "jsonrpc")
	if fields["method"] != nil && fields["id"] != nil {
		e.question = fmt.Append(nil, fields["id"])
	}
	if result, _ := fields["result"].(map[string]any); result["sessionId"] != nil {
		e.Setenv("S", result["sessionId"].(string))
	}
	var sorted strings.Builder
	encoder := json.NewEncoder(&sorted)
	encoder.SetEscapeHTML(false)
	e.Check(encoder.Encode(fields))
	message = callID.ReplaceAllStringFunc(strings.TrimSpace(sorted.String()), func(id string) string {
		if e.calls[id] == "" {
			e.calls[id] = fmt.Sprintf(`"c%d"`, len(e.calls)+1)
		}
		return e.calls[id]
	})
	fmt.Fprintln(e.Stdout(), message)
	return message, true
}

func (e *editor) quit(_ bool, args []string) {
	if len(args) > 1 {
		e.Check(e.agent.Process.Signal(syscall.SIGTERM))
	} else {
		e.Check(e.in.Close())
	}
	for more := true; more; {
		_, more = e.read()
	}
	_ = e.agent.Wait()
	if status := strconv.Itoa(e.agent.ProcessState.ExitCode()); status != args[0] {
		e.Fatalf("exit status %s, want %s; stderr has %s", status, args[0], e.ReadFile("agent.log"))
	}
}
