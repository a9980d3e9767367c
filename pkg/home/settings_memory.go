package home

// MemorySettings bounds the files that every prompt carries, in characters.
type MemorySettings struct {
	UserLimit    int `toml:"user_limit"`
	Limit        int `toml:"limit"`
	ProjectLimit int `toml:"project_limit"`
}

func defaultMemory() MemorySettings {
	return MemorySettings{UserLimit: 1375, Limit: 2200, ProjectLimit: 2200}
}
