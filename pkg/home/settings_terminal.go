package home

import "time"

// TerminalSettings says how the agent's commands run.
type TerminalSettings struct {
	Timeout Duration `toml:"timeout"`
	PassEnv []string `toml:"pass_env"` // secrets that commands may see
}

func defaultTerminal() TerminalSettings {
	return TerminalSettings{Timeout: Duration{3 * time.Minute}}
}
