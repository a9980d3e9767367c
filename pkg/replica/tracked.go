package replica

import (
	"os"
	"path"
	"slices"
	"strings"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
)

// The allow-list. Whatever is not named here stays on this machine, including any
// file that a later version of the Python original adds.
var (
	trackedFiles = []string{"config.toml", "SOUL.md"}
	trackedDirs  = []string{"memories", "skills", "rules", "agents", "toolbox", "jobs", "journal", "proposals"}

	// ignored are names within those folders that are never synced: secrets, locks,
	// counters and temporary files.
	ignored = []string{
		".env", ".env.*", "*.md.lock", "*.json.lock", ".mem_*", "*.bak.*", ".usage.json", ".hub",
		".locks", ".curator_*", ".bundled_manifest",
		".git", "__pycache__", "node_modules", ".venv", ".DS_Store", ".*.swp", "*~",
	}
)

const sessionLogs = "sessions/[0-9][0-9][0-9][0-9]-[0-9][0-9]/*.jsonl"

// excludes is the allow-list in git's own terms, so that it also holds for a git add by hand.
func excludes(sessions bool) string {
	lines := []string{"# Written by hermes-config sync.", "/*"}
	for _, name := range slices.Concat(trackedFiles, trackedDirs) {
		lines = append(lines, "!/"+name)
	}
	if sessions {
		lines = append(lines, "!/sessions", "/sessions/*", "!/"+path.Dir(sessionLogs)+"/", "/sessions/*/*", "!/"+sessionLogs)
	}
	return strings.Join(slices.Concat(lines, ignored), "\n") + "\n"
}

// allowed reports whether a path in the repository may be a file of the home.
func allowed(name string) bool {
	parts := strings.Split(name, "/")
	isLog, _ := path.Match(sessionLogs, name)
	forbidden := slices.ContainsFunc(parts, func(part string) bool {
		return part == ".." || file.IsDebris(part) || slices.ContainsFunc(ignored, func(pattern string) bool {
			matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(part))
			return matched
		})
	})
	return !forbidden && (isLog || slices.Contains(trackedFiles, name) || len(parts) > 1 && slices.Contains(trackedDirs, parts[0]))
}

// Debris returns what other programs have left among a home's settings, knowledge and sessions.
func Debris(h *home.Home) (paths []string) {
	top, _ := os.ReadDir(h.Dir) // a home need not exist yet
	for _, e := range top {
		if file.IsDebris(e.Name()) {
			paths = append(paths, h.Path(e.Name()))
		} else if slices.Contains(trackedDirs, e.Name()) || e.Name() == "sessions" {
			paths = append(paths, file.Debris(h.Path(e.Name()))...)
		}
	}
	return paths
}

// unstageDebris takes debris out of git's index. The rule for it is more than an exclude file can say.
func (s *syncer) unstageDebris() error {
	staged, err := s.list("ls-files", "-z", "-t")
	if err != nil {
		return err
	}
	for _, entry := range staged {
		name := entry[2:]
		if entry[0] == 'S' || !slices.ContainsFunc(strings.Split(name, "/"), file.IsDebris) { // S is not checked out
			continue
		}
		if _, err := s.git("update-index", "--force-remove", "--", name); err != nil {
			return err
		}
	}
	return nil
}
