package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hermes/cmd/internal/cmdtest"
	"hermes/pkg/home"
	"hermes/pkg/tool/recall"
)

// Package recall is tested here, where the command that it starts can be built.
func TestRecall(t *testing.T) {
	t.Setenv("PATH", cmdtest.Bin(t))
	h := home.At(t.TempDir())
	path := h.Path("sessions", "2025-01", "shop.jsonl")
	log := `{"type":"session","v":1,"id":"shop","time":"2025-01-04T09:15:00Z","source":"cli"}
{"type":"message","role":"user","content":"which port has staging?"}
{"type":"message","role":"assistant","content":"5433"}
{"type":"message","role":"user","content":"thanks"}
`
	if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(log), 0o600) != nil {
		t.Fatal("cannot write the log")
	}

	tool := recall.Tool(h, nil)
	if sent, _ := json.Marshal(map[string]any{"type": "function", "function": tool.Tool}); len(sent) > 520 {
		t.Errorf("the tool takes %d bytes", len(sent))
	}
	for args, want := range map[string]string{
		`{"query":"--staging"}`:                    "line 2, user: which port has staging?\n  line 3, assistant: 5433",
		`{"query":"staging","since":"2025-02-01"}`: "nothing found",
		`{"query":"staging","since":"soon"}`:       `"soon" is not a date`,
		`{}`:                                       ": which port has staging?",
		`{"session_id":"shop"}`:                    "user: thanks",
		`{"session_id":"shop","line":4,"limit":1}`: "assistant: 5433",
		`{"session_id":"shoq"}`:                    "no session has the id",
	} {
		got, err := tool.Run(t.Context(), json.RawMessage(args))
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q in it", args, got, want)
		}
	}

	for request, want := range map[string]bool{`connect to "the new db" -port`: true, "what is it?": false, "zebra": false} {
		got, err := recall.Context(t.Context(), h, nil, request)
		if err != nil || (got != "") != want || want && !strings.Contains(got, "5433") {
			t.Errorf("%s: got %q, %v", request, got, err)
		}
	}
}
