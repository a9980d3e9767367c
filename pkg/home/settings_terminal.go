package home

import "time"

// TerminalSettings says how and where the agent's commands run.
type TerminalSettings struct {
	Timeout Duration `toml:"timeout"`
	PassEnv []string `toml:"pass_env"` // secrets that commands may see

	Sandbox  bool     `toml:"sandbox"`
	Network  bool     `toml:"network"`  // in the sandbox or a container
	Writable []string `toml:"writable"` // in the sandbox, beside the working folder

	Backend  string             `toml:"backend"`
	Backends map[string]Backend `toml:"backends"`
}

// A Backend is another place for commands to run.
type Backend struct {
	// Command runs a script there. Its argument {script} becomes the script,
	// and {quoted} the script as one shell word.
	Command string `toml:"command"`
	Start   string `toml:"start"` // before the first command
	Stop    string `toml:"stop"`  // after the last
	Workdir string `toml:"workdir"`
}

func defaultTerminal() TerminalSettings {
	return TerminalSettings{Timeout: Duration{3 * time.Minute}, Network: true}
}
