package home

import (
	"path"
	"strings"
)

// MemorySettings bounds the files that every prompt carries, in characters.
type MemorySettings struct {
	UserLimit    int `toml:"user_limit"`
	Limit        int `toml:"limit"`
	ProjectLimit int `toml:"project_limit"`
}

func defaultMemory() MemorySettings {
	return MemorySettings{UserLimit: 1375, Limit: 2200, ProjectLimit: 2200}
}

// LimitOf returns the bound on a file in the home, or -1 if it has none.
func (s MemorySettings) LimitOf(file string) int {
	switch file = strings.ToLower(file); {
	case file == "memories/user.md":
		return max(0, s.UserLimit)
	case file == "memories/memory.md":
		return max(0, s.Limit)
	case path.Dir(file) == "memories/projects":
		return max(0, s.ProjectLimit)
	}
	return -1
}
