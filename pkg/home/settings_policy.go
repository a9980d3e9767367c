package home

// PolicySettings holds the rules for tool calls.
type PolicySettings struct {
	Allow    []string `toml:"allow"`
	Ask      []string `toml:"ask"`
	Deny     []string `toml:"deny"`
	Guardian bool     `toml:"guardian"` // a model judges what no rule settles
}

// Hooks are shell commands that get an event as JSON on stdin and can veto it.
type Hooks struct {
	BeforeTool []string `toml:"before_tool"`
	AfterTool  []string `toml:"after_tool"`
	End        []string `toml:"end"`
}
