package tool_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/tool"
	"hermes/pkg/tool/toolbox"
)

func TestChecksNameTheLine(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	h := home.At(t.TempDir())
	if problems := tool.CheckRoles(h, h.Dir); problems != nil {
		t.Fatalf("the bundled roles: %v", problems)
	}
	for name, content := range map[string]string{
		"agents/a.md":       "---\ntools: todo, nope\nskills: missing\n---\nWords.",
		"agents/b.md":       "\ufeff---\r\ntools: [todo]\r\n---\r\nWords.\r\n",
		"toolbox/t/TOOL.md": "---\ndescription: Words.\ncommand: gone\n---\n",
		"toolbox/u/TOOL.md": "---\ndescription: Words.\ntimeout: 30\n---\n",
	} {
		if err := file.Replace(filepath.Join(h.Dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	problems := append(tool.CheckRoles(h, h.Dir), toolbox.Check(h)...)
	want := []string{"a.md:2: ", "a.md:3: ", "t/TOOL.md:3: ", "u/TOOL.md:3: "}
	for i, place := range want {
		if len(problems) != len(want) || !strings.Contains(fmt.Sprint(problems[i]), place) {
			t.Fatalf("got %q, want problems at %q", problems, want)
		}
	}
}
