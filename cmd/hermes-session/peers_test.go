package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"hermes/cmd/internal/cmdtest"
)

// TestPeers runs the real Claude Code, Codex and pi.
func TestPeers(t *testing.T) {
	modules := os.Getenv("PEER_MODULES")
	if modules == "" {
		t.Skip("it needs the agents' npm packages; run make test-peers")
	}
	cmdtest.Scripts(t, "peers", cmdtest.Commands{"serve": func(ts *testscript.TestScript, _ bool, _ []string) {
		server := httptest.NewServer(replay(ts.Getenv("WORK")))
		ts.Defer(server.Close)
		ts.Setenv("PEER_URL", server.URL)
		ts.Setenv("MODULES", modules)
	}})
}

// replay stands in for a model where cmdtest's own, which holds requests to Hermes's habits, would
// refuse them. It sends the events in API.call, or in API.answer once it has seen a tool's
// result, and adds each request to the file "asked".
func replay(dir string) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		script := path.Base(req.URL.Path) + ".call"
		if bytes.Contains(body, []byte(`"tool_result"`)) || bytes.Contains(body, []byte(`"function_call_output"`)) {
			script = path.Base(req.URL.Path) + ".answer"
		}
		events, err := os.ReadFile(path.Join(dir, script))
		if err != nil {
			http.NotFound(w, req)
			return
		}
		if asked, err := os.OpenFile(path.Join(dir, "asked"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
			_, _ = asked.Write(append(body, '\n'))
			_ = asked.Close()
		}
		if bytes.Contains(body, []byte(`"name":"Bash"`)) { // Claude Code's name for the tool
			events = bytes.ReplaceAll(events, []byte(`"bash"`), []byte(`"Bash"`))
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for event := range strings.Lines(string(events)) {
			name, _, _ := strings.Cut(strings.TrimPrefix(event, `{"type":"`), `"`)
			fmt.Fprintf(w, "event: %s\ndata: %s\n", name, event)
		}
	}
}
