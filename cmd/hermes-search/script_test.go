package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"hermes/cmd/internal/cmdtest"
	"hermes/pkg/home"
	"hermes/pkg/llm"
	"hermes/pkg/session"
)

func TestScripts(t *testing.T) {
	cmdtest.Scripts(t, "search", cmdtest.Commands{"log": writeLog, "embeddings": serveEmbeddings})
}

// writeLog is "log ID SOURCE DAYS-AGO TEXT...", the texts by user and assistant in turn.
func writeLog(ts *testscript.TestScript, _ bool, args []string) {
	days, err := time.ParseDuration(args[2] + "h")
	ts.Check(err)
	h, t := home.At(ts.Getenv("H")), time.Now().UTC().Add(-24*days)
	log, err := session.Open(h, session.Path(h, args[0], t))
	ts.Check(err)
	ts.Check(log.Append(session.Event{Type: session.TypeSession, V: 1, ID: args[0], Time: t, Source: args[1]}))
	for i, text := range args[3:] {
		m := &llm.Message{Role: []string{llm.User, llm.Assistant}[i%2], Content: text}
		ts.Check(log.Append(session.Event{Type: session.TypeMessage, Time: t, Message: m}))
	}
	ts.Check(log.Close())
}

// serveEmbeddings configures a model for which each argument is a dimension, of
// synonyms with commas between. It lists what it was sent in the file embedded.
func serveEmbeddings(ts *testscript.TestScript, _ bool, dimensions []string) {
	seen := ts.MkAbs("embedded")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var req struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&req)
		_ = os.WriteFile(seen, []byte(strings.Join(req.Input, "\n")), 0o600)
		var data []map[string]any
		for i, text := range req.Input {
			vector := []float32{0.1}
			for _, synonyms := range dimensions {
				vector = append(vector, 0)
				for word := range strings.SplitSeq(synonyms, ",") {
					vector[len(vector)-1] += float32(strings.Count(text, word))
				}
			}
			data = append(data, map[string]any{"index": i, "embedding": vector})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	}))
	ts.Defer(server.Close)
	if len(dimensions) == 0 {
		server.Config.Handler = http.NotFoundHandler()
	}
	settings := "[search]\nembeddings = \"lab/small\"\n[providers.lab]\nbase_url = \"" + server.URL + "/v1\"\n"
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("H"), "config.toml"), []byte(settings), 0o600))
}
