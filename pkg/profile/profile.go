// Package profile creates, copies, removes and restores whole homes.
package profile

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/text"
	"hermes/pkg/job"
)

// cloned is what a new profile takes from an old one. The journal is among it
// because it says who wrote each skill.
var cloned = []string{"config.toml", "SOUL.md", "memories", "skills", "rules", "agents", "toolbox", "jobs", "journal"}

func dirOf(h *home.Home, name string) (string, error) {
	if name == home.DefaultProfile {
		return "", exit.Usage.Errorf("the default profile is the home itself")
	}
	return h.ProfileDir(name), home.CheckProfileName(name)
}

func unusedDir(h *home.Home, name string) (string, error) {
	dir, err := dirOf(h, name)
	if _, statErr := os.Lstat(dir); err == nil && statErr == nil {
		return "", exit.Usage.Errorf("the profile %s exists already", name)
	}
	return dir, err
}

// Create makes an empty profile, or a copy of from's knowledge and
// settings with its jobs paused. Secrets are copied only if asked for.
func Create(h *home.Home, name string, from *home.Home, secrets bool) (dir string, err error) {
	if dir, err = unusedDir(h, name); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", err
	}
	// Build it under a name that no profile can have, and rename it when it is complete.
	draft, err := os.MkdirTemp(filepath.Dir(dir), ".new")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	if from != nil {
		if err := clone(from, home.At(draft), secrets); err != nil {
			return "", err
		}
	}
	return dir, os.Rename(draft, dir)
}

func clone(from, to *home.Home, secrets bool) error {
	parts := cloned
	if secrets {
		parts = slices.Concat(parts, []string{".env", "config.yaml"})
	}
	skip := func(name string) bool { return strings.HasSuffix(name, ".md.lock") || file.IsDebris(name) }
	for _, part := range parts {
		if err := file.Copy(from.Path(part), to.Path(part), skip); err != nil {
			return err
		}
	}
	jobs, err := job.Names(to)
	if err != nil {
		return err
	}
	for _, name := range jobs {
		if err := job.Open(to, nil).Update(name, map[string]any{"paused": true}); err != nil {
			return fmt.Errorf("the job %s cannot be paused, so its copy would run too: %w", name, err)
		}
	}
	return nil
}

// Remove moves a profile to where Restore finds it, and returns that place.
func Remove(h *home.Home, name string) (string, error) {
	dir, err := dirOf(h, name)
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(dir); err != nil {
		return "", exit.Usage.Errorf("there is no profile %s", name)
	}
	if active, _ := h.ReadText(filepath.Join(h.Root, "active_profile"), 1<<10); text.Canonical(strings.TrimSpace(active)) == text.Canonical(name) {
		return "", exit.Usage.Errorf("%s is named in active_profile; change that first", name)
	}
	to := filepath.Join(h.RemovedDir(), name+"."+h.Now().UTC().Format("20060102-150405.000"))
	if err := os.MkdirAll(h.RemovedDir(), 0o700); err != nil {
		return "", err
	}
	return to, os.Rename(dir, to)
}

// Restore brings back the profile that was last removed under the name.
func Restore(h *home.Home, name string) (string, error) {
	dir, err := unusedDir(h, name)
	if err != nil {
		return "", err
	}
	removed, _ := fs.Glob(os.DirFS(h.RemovedDir()), name+".*")
	if len(removed) == 0 {
		return "", exit.Usage.Errorf("no profile %s has been removed", name)
	}
	return dir, os.Rename(filepath.Join(h.RemovedDir(), slices.Max(removed)), dir)
}
