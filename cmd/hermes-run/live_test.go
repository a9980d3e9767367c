//go:build live

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"hermes/cmd/internal/cmdtest"
)

var tries = flag.Int("tries", 10, "how often to try the preference")

// A liveHome is a scratch home with the model that the environment leads to.
type liveHome struct {
	*testing.T
	dir string
}

// run returns a command's stdout.
func (h liveHome) run(stdin, name string, args ...string) (string, error) {
	if name == "hermes-run" {
		args = append(args, "--max-turns=6")
		if stdin == "" {
			args = append(args, "-n", "--no-learn")
		}
	}
	cmd := exec.Command(filepath.Join(cmdtest.Bin(h), name), args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = filepath.Join(h.dir, "work"), strings.NewReader(stdin), h.Output()
	cmd.Env = append(os.Environ(), "HOME="+filepath.Join(h.dir, "home"), "HERMES_HOME=", "HERMES_RUN=")
	out, err := cmd.Output()
	return string(out), err
}

func newLiveHome(t *testing.T, dir string) liveHome {
	for _, name := range []string{"home", "work"} {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
		if err := os.Mkdir(filepath.Join(dir, name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return liveHome{t, dir}
}

const liveDiff = `diff --git a/price.py b/price.py
--- a/price.py
+++ b/price.py
@@ -1,2 +1,4 @@
 def average(prices):
-    return sum(prices) / max(1, len(prices))
+    total = sum(prices)
+    print(total)
+    return total / len(prices)
`

// listItem matches the start of an item that is not nested in another.
var listItem = regexp.MustCompile(`(?m)^ ?([-*•]|\d+[.)]) `)

// reviewsInThree has a new process review the diff, and reports whether it answered with exactly three items.
func (h liveHome) reviewsInThree(label string) bool {
	answer, err := h.run(liveDiff, "hermes-run", "--no-learn", "review this")
	h.Logf("  %s: %v: %q", label, err, answer)
	return err == nil && len(listItem.FindAllString(answer, -1)) == 3
}

// TestLivePreference is the README's first example, with no help, beside a control that was told nothing.
func TestLivePreference(t *testing.T) {
	dir := t.TempDir() // the same for each try, so that the server's cache of the prompt holds
	var taught, control int
	for i := range *tries {
		h := newLiveHome(t, dir)
		t.Logf("try %d", i+1)
		if h.reviewsInThree("control") {
			control++
		}
		first, err := h.run(liveDiff, "hermes-run", "review this; from now on I want reviews as three bullets")
		t.Logf("  told: %v: %q", err, first)
		if _, err := h.run("", "hermes-learn", "review", "--queue", "--wait", "--quiet"); err != nil { // only waits for the background
			t.Error(err)
		}
		known, _ := h.run("", "hermes-mem", "list", "--everything")
		t.Logf("  known: %q", known)
		if h.reviewsInThree("then") && known != "" {
			taught++
		}
	}
	t.Logf("exactly three items: %d of %d tries after being told, and %d with an empty home", taught, *tries, control)
	if 10*taught < 9**tries {
		t.Error("the preference was followed in fewer than 9 of 10 tries")
	}
	if 2*control > *tries {
		t.Error("the model mostly writes three items anyway, so this test shows nothing")
	}
}

// TestLiveAPIs makes a tool call through each API of a local server, then takes the conversation to the next.
func TestLiveAPIs(t *testing.T) {
	h := newLiveHome(t, t.TempDir())
	var dry struct{ Model string }
	out, err := h.run("", "hermes-run", "--dry-run", "--json", "hi")
	if err != nil || json.Unmarshal([]byte(out), &dry) != nil {
		t.Fatal(out, err)
	}
	provider, _, _ := strings.Cut(dry.Model, "/")
	apis := []string{"chat", "responses", "anthropic"}
	if provider != "ollama" && provider != "llamacpp" {
		apis = []string{""}
	}
	for i, api := range apis {
		t.Run(api, func(t *testing.T) {
			h := liveHome{t, h.dir}
			if _, err := h.run("", "hermes-config", "set", "providers."+provider+".api", api); err != nil {
				t.Fatal(err)
			}
			word := fmt.Sprint("heron", 417*(i+1))
			sentence := "The word is " + word + ".\n" // a small model may take a bare word for no output, and invent one
			if err := os.WriteFile(filepath.Join(h.dir, "work", "word.txt"), []byte(sentence), 0o600); err != nil {
				t.Fatal(err)
			}
			if i > 0 {
				if _, err := h.run("", "hermes-run", "-c", "--tools=none", "What was the output?"); err != nil {
					t.Errorf("continuing the conversation of %s: %v", apis[i-1], err)
				}
			}
			log, err := h.run("", "hermes-run", "--json", "--tools=terminal", "Run this command and tell me its output: cat word.txt")
			if err != nil || !regexp.MustCompile(`"role":"tool".*`+word+`.*\n.*"role":"assistant".*`+word).MatchString(log) {
				t.Errorf("%v:\n%s", err, log)
			}
		})
	}
}

func TestLiveSchema(t *testing.T) {
	h := newLiveHome(t, t.TempDir())
	schema := filepath.Join(h.dir, "schema.json")
	if err := os.WriteFile(schema, []byte(`{"type":"object","required":["port"],"properties":{"port":{"type":"integer"}}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	var got struct{ Port int }
	out, err := h.run("listening on 127.0.0.1:5433\n", "hermes-run", "--tools=none", "--schema", schema, "which port?")
	if err != nil || json.Unmarshal([]byte(out), &got) != nil || got.Port != 5433 {
		t.Errorf("%q, %v", out, err)
	}
}
