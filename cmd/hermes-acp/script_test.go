package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"hermes/cmd/internal/cmdtest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"env-server": func() { _ = envServer().Run(context.Background(), &sdk.StdioTransport{}) }})
}

func TestScripts(t *testing.T) {
	cmdtest.Scripts(t, "acp", editorCommands, cmdtest.Commands{"remote": remote})
}

func TestOfficialClient(t *testing.T) {
	python := os.Getenv("HERMES_ACP_PYTHON")
	if python == "" {
		t.Skip("needs the protocol's Python client from PyPI; run make test-acp")
	}
	cmdtest.Scripts(t, "acp/official", cmdtest.Commands{"drive": func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(ts.Exec(python, append([]string{cmdtest.Root() + "/contrib/acp/drive.py"}, args...)...))
	}})
}

// envServer is an MCP server whose one tool tells where it runs, and the value of a variable.
func envServer() *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "env"}, nil)
	sdk.AddTool(server, &sdk.Tool{Name: "get"}, func(_ context.Context, _ *sdk.CallToolRequest, a map[string]string) (*sdk.CallToolResult, any, error) {
		dir, err := os.Getwd()
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: a["name"] + "=" + os.Getenv(a["name"]) + " in " + dir}}}, nil, err
	})
	return server
}

// remote is "remote KEY". It serves envServer at $URL to those who have the key.
func remote(ts *testscript.TestScript, _ bool, args []string) {
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return envServer() }, nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+args[0] {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	ts.Defer(server.Close)
	ts.Setenv("URL", server.URL)
}
