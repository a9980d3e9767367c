// Package place knows where other agents keep their files.
package place

import (
	"cmp"
	"os"
	"path/filepath"

	"hermes/pkg/home"
)

// Logs returns the folders in which an agent keeps its conversations.
func Logs(agent string) []string {
	switch agent {
	case "claude":
		return []string{filepath.Join(claudeDir(), "projects")}
	case "codex":
		return []string{filepath.Join(codexDir(), "sessions"), filepath.Join(codexDir(), "archived_sessions")}
	case "pi":
		return []string{dir("PI_CODING_AGENT_SESSION_DIR", filepath.Join(dir("PI_CODING_AGENT_DIR", "~/.pi/agent"), "sessions"))}
	}
	return nil
}

// Hooks returns the file in which an agent looks for the user's hooks, or "" if it has none.
func Hooks(agent string) string {
	switch agent {
	case "claude":
		return filepath.Join(claudeDir(), "settings.json")
	case "codex":
		return filepath.Join(codexDir(), "hooks.json")
	}
	return ""
}

func claudeDir() string { return dir("CLAUDE_CONFIG_DIR", "~/.claude") }

func codexDir() string { return dir("CODEX_HOME", "~/.codex") }

func dir(variable, otherwise string) string {
	return home.Expand(cmp.Or(os.Getenv(variable), otherwise))
}
