//go:build live

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestLiveProve edits a skill that three runs have used, first harmlessly and then so that it fails.
func TestLiveProve(t *testing.T) {
	const (
		worker = "#!/bin/sh\necho \"$@\" >>restarted\necho \"restarted $1\"\n"
		isUp   = "#!/bin/sh\ngrep -qx \"$1 north\" restarted\n" // the model is shown a check, but not what is in it
		steps  = "Run `./worker.sh NAME north`.\n"
	)
	h := newLiveHome(t, t.TempDir())
	h.write("work/worker.sh", worker)
	h.write("work/is-up.sh", isUp)
	h.write("home/.hermes/config.toml", "learn.listen = 'nightly'\nlimits.check_tries = 0\n")
	if _, err := h.run(steps, "hermes-skill", "new", "restart", "-d", "Restart a worker."); err != nil {
		t.Fatal(err)
	}
	passed := 0
	for _, name := range []string{"email", "invoice", "sitemap"} {
		request := "Use the terminal to restart the " + name + " worker."
		if _, err := h.run(request, "hermes-run", "--skill=restart", "--tools=terminal", "--check", "./is-up.sh "+name); err == nil {
			passed++
		}
	}
	if passed == 0 {
		t.Fatal("no run passed with the sound skill, so no edit could be worse")
	}
	const skill = "home/.hermes/skills/restart/SKILL.md"
	sound, err := os.ReadFile(filepath.Join(h.dir, skill))
	if err != nil {
		t.Fatal(err)
	}
	for _, edit := range []struct{ old, new, verdict string }{
		{"north`.", "north`. It takes a second.", "no worse"},
		{"north", "south", "worse"},
	} {
		h.write(skill, strings.Replace(string(sound), edit.old, edit.new, 1))
		out, err := h.run("", "hermes-learn", "prove", "restart")
		t.Logf("%q: %v\n%s", edit.new, err, out)
		if !strings.Contains(out, "restart: "+edit.verdict) || (err != nil) != (edit.verdict == "worse") {
			t.Errorf("want the verdict %q", edit.verdict)
		}
	}
}

func (h liveHome) write(name, content string) {
	path := filepath.Join(h.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		h.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		h.Fatal(err)
	}
}
