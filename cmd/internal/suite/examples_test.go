package suite

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"hermes/cmd/internal/cmdtest"
	"hermes/pkg/home"
)

// blocks returns the code blocks of a page that are in a language.
func blocks(page, language string) (found []string) {
	for _, m := range regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		if m[1] == language {
			found = append(found, m[2])
		}
	}
	return found
}

func TestExamples(t *testing.T) {
	for name, page := range pages() {
		if _, err := os.Stat(filepath.Join(cmdtest.Root(), "testdata", "manual", strings.TrimSuffix(name, ".md")+".txtar")); err != nil && blocks(page, "sh") != nil {
			t.Errorf("nothing runs the examples of %s: %v", name, err)
		}
	}
	cmdtest.Scripts(t, "manual", cmdtest.Commands{"shop": shop, "examples": runExamples, "site": cmdtest.Site})
}

// shop makes the current folder a repository with a change in it, and puts
// programs that only note their arguments in place of those that reach outside.
func shop(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Setenv("PATH", ts.MkAbs("stand-ins")+":"+ts.Getenv("PATH"))
	ts.Check(ts.Exec("sh", "-ec", `
		mkdir stand-ins
		for name in crontab systemctl sendmail make orders; do
			printf '#!/bin/sh\necho "%s $*" | tee -a "$WORK/calls"\n' $name >stand-ins/$name
			chmod +x stand-ins/$name
		done
		echo '{"content": "Fine.", "times": -1}' >agreeable
		git init -q; echo a >app.log; git add app.log; git commit -qm one; echo ERROR >>app.log`))
}

// runExamples is "examples [OLD NEW]...". It runs the shell examples of the page
// after which the script is named, with each OLD, an address, replaced.
func runExamples(ts *testscript.TestScript, _ bool, args []string) {
	page := pages()[ts.Name()+".md"]
	if ts.Name() == "README" {
		page = read("README.md")
	}
	ts.Check(ts.Exec("bash", "-e", "-o", "pipefail", "-c", strings.NewReplacer(args...).Replace(strings.Join(blocks(page, "sh"), ""))))
}

func TestExampleSettingsLoad(t *testing.T) {
	for name, page := range pages() {
		for _, block := range blocks(page, "toml") {
			h := home.At(t.TempDir())
			if err := errors.Join(os.WriteFile(h.Path("config.toml"), []byte(block), 0o600), h.Load()); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

// TestMain supplies file-server, which stands in for the reference MCP server of that kind.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"file-server": func() {
		server := sdk.NewServer(&sdk.Implementation{Name: "files"}, nil)
		sdk.AddTool(server, &sdk.Tool{Name: "read_text_file"}, func(_ context.Context, _ *sdk.CallToolRequest, a map[string]string) (*sdk.CallToolResult, any, error) {
			b, err := os.ReadFile(a["path"])
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(b)}}}, nil, err
		})
		_ = server.Run(context.Background(), &sdk.StdioTransport{})
	}})
}
