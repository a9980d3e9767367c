package home

// MCPSettings names the Model Context Protocol servers whose tools the agent has.
type MCPSettings struct {
	Servers map[string]MCPServer `toml:"servers"`
	Inline  int                  `toml:"inline"` // the most bytes of schemas that go in the prompt
}

// An MCPServer has either a Command or a URL.
type MCPServer struct {
	Command string            `toml:"command"`
	Args    []string          `toml:"args"`
	Env     map[string]string `toml:"env"`
	PassEnv []string          `toml:"pass_env"` // the secrets that Command may see

	URL     string            `toml:"url"`
	KeyEnv  string            `toml:"key_env"` // holds a bearer token
	Headers map[string]string `toml:"headers"`

	Include []string `toml:"include"`
	Exclude []string `toml:"exclude"`
	Timeout Duration `toml:"timeout"` // of a call
}

func defaultMCP() MCPSettings { return MCPSettings{Inline: 4000} }
