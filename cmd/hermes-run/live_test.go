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
		if args = append(args, "--max-turns=6"); stdin == "" {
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

func TestLivePreference(t *testing.T) {
	dir := t.TempDir()         // the same for each try, so that the server's cache of the prompt holds
	stored := map[string]int{} // by author
	var listed, three int
	for i := range *tries {
		h := newLiveHome(t, dir)
		first, err := h.run(liveDiff, "hermes-run", "review this; from now on I want reviews as three bullets")
		t.Logf("try %d: %v: %q", i+1, err, first)
		if _, err := h.run("", "hermes-learn", "review", "--queue", "--wait"); err != nil {
			t.Error(err)
		}
		var entry struct{ Text, Author string }
		memory, _ := h.run("", "hermes-mem", "list", "--all", "--json")
		if json.NewDecoder(strings.NewReader(memory)).Decode(&entry) != nil || !strings.Contains(strings.ToLower(entry.Text), "bullet") {
			pending, _ := h.run("", "hermes-learn", "pending", "--oneline")
			id := regexp.MustCompile(`(?m)^(\w+) .*your own words`).FindStringSubmatch(pending)
			if id == nil {
				continue
			}
			if _, err := h.run("", "hermes-learn", "accept", id[1]); err != nil {
				t.Fatal(err)
			}
			entry.Author = "an accepted proposal"
		}
		stored[entry.Author]++
		second, err := h.run(liveDiff, "hermes-run", "--no-learn", "review this")
		t.Logf("  then: %v: %q", err, second)
		items := len(regexp.MustCompile(`(?m)^\s*([-*•]|\d\.|Bullet \d:) `).FindAllString(second, -1))
		if listed += min(1, items); items == 3 {
			three++
		}
	}
	t.Logf("of %d tries: stored by %v; the next process answered with a list %d times, of exactly three items %d", *tries, stored, listed, three)
	if listed == 0 {
		t.Error("the preference never made it from one process to the next")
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
			if err := os.WriteFile(filepath.Join(h.dir, "work", "word.txt"), []byte(word), 0o600); err != nil {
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
