package home

// PolicySettings holds the rules for tool calls.
type PolicySettings struct {
	Allow []string `toml:"allow"`
	Ask   []string `toml:"ask"`
	Deny  []string `toml:"deny"`
}
