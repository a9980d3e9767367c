package home

// SkillSettings says where skills are found.
type SkillSettings struct {
	Dirs []string `toml:"dirs"` // beside the home's own
}

func defaultSkills() SkillSettings { return SkillSettings{} }
