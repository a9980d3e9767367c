package home

// SkillSettings says where skills are found, and whether the library tidies itself.
type SkillSettings struct {
	Dirs     []string `toml:"dirs"`     // beside the home's own and ~/.agents/skills
	Trusted  []string `toml:"trusted"`  // projects whose own skills are loaded
	Disabled []string `toml:"disabled"` // names
	Taps     []string `toml:"taps"`     // collections to search and install from
	Forge    string   `toml:"forge"`    // where owner/repo is
	Curate   bool     `toml:"curate"`   // weekly
}

func defaultSkills() SkillSettings { return SkillSettings{Forge: "https://github.com", Curate: true} }
