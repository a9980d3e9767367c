package home

import "time"

// OutsideMemory names a service that remembers beside the home's own files.
type OutsideMemory struct {
	Service   string   `toml:"service" enum:"mem0,mem0-server,honcho"`
	URL       string   `toml:"url"`
	KeyEnv    string   `toml:"key_env"`
	User      string   `toml:"user"`
	Workspace string   `toml:"workspace"` // Honcho's
	Deadline  Duration `toml:"deadline"`  // of a recall
}

func defaultOutsideMemory() OutsideMemory {
	return OutsideMemory{Workspace: "hermes", Deadline: Duration{2 * time.Second}}
}
