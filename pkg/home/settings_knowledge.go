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

// LimitOf returns the bound on a file in the home, or -1 if it has none.
func (s MemorySettings) LimitOf(file string) int {
	file = strings.ToLower(file)
	switch {
	case file == "memories/user.md":
		return max(0, s.UserLimit)
	case file == "memories/memory.md":
		return max(0, s.Limit)
	case path.Dir(file) == "memories/projects":
		return max(0, s.ProjectLimit)
	}
	return -1
}

// SearchSettings tunes recall.
type SearchSettings struct {
	Recall     bool   `toml:"recall"`     // attach the best hits to each request
	Embeddings string `toml:"embeddings"` // PROVIDER/MODEL, to rank by meaning as well
}

// SkillSettings says where skills are found, and whether the library tidies itself.
type SkillSettings struct {
	Dirs     []string `toml:"dirs"`     // beside the home's own and ~/.agents/skills
	Trusted  []string `toml:"trusted"`  // projects whose own skills are loaded
	Disabled []string `toml:"disabled"` // names
	Taps     []string `toml:"taps"`     // collections to search and install from
	Forge    string   `toml:"forge"`    // where owner/repo is
	Curate   bool     `toml:"curate"`   // weekly
}

// LearnSettings says how freely the agent changes what it knows.
type LearnSettings struct {
	Mode    string `toml:"mode" enum:"auto,review,off"`
	Listen  string `toml:"listen" enum:"turn,nightly"` // when the user's words are read
	Replies int    `toml:"replies"`                    // from the model in one review

	Rules       bool `toml:"rules"`        // draft a rule for each preference that can be checked
	Prove       bool `toml:"prove"`        // consolidate ends with prove
	ProveTokens int  `toml:"prove_tokens"` // for one prove
}

// OutsideMemory names a service that remembers beside the home's own files.
type OutsideMemory struct {
	Service   string   `toml:"service" enum:"mem0,mem0-server,honcho"`
	URL       string   `toml:"url"`
	KeyEnv    string   `toml:"key_env"`
	User      string   `toml:"user"`
	Workspace string   `toml:"workspace"` // Honcho's
	Deadline  Duration `toml:"deadline"`  // of a recall
}
