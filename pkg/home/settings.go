package home

import (
	"fmt"
	"time"
)

// Settings is config.toml. Each table's type has a file of its own, with its
// defaults and the checks that its types alone do not make.
type Settings struct {
	ModelSettings
	Limits   Limits           `toml:"limits"`
	Terminal TerminalSettings `toml:"terminal"`
	Policy   PolicySettings   `toml:"policy"`
	Hooks    Hooks            `toml:"hooks"`
	Memory   MemorySettings   `toml:"memory"`
	Search   SearchSettings   `toml:"search"`
	Skills   SkillSettings    `toml:"skills"`
	Learn    LearnSettings    `toml:"learn"`
	Cron     CronSettings     `toml:"cron"`
	Relay    RelaySettings    `toml:"relay"`
	Web      WebSettings      `toml:"web"`
	MCP      MCPSettings      `toml:"mcp"`
	Delegate DelegateSettings `toml:"delegate"`
	Outside  OutsideMemory    `toml:"outside_memory"`
}

func defaults() Settings {
	return Settings{
		Limits:   defaultLimits(),
		Terminal: defaultTerminal(),
		Memory:   defaultMemory(),
		Search:   defaultSearch(),
		Skills:   defaultSkills(),
		Learn:    defaultLearn(),
		Cron:     defaultCron(),
		Relay:    defaultRelay(),
		Web:      defaultWeb(),
		MCP:      defaultMCP(),
		Delegate: defaultDelegate(),
		Outside:  defaultOutsideMemory(),
	}
}

// A Duration is written as "90s", "15m" or "2h30m".
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(b []byte) (err error) {
	if d.Duration, err = time.ParseDuration(string(b)); err != nil || d.Duration < 0 {
		return fmt.Errorf(`%q is not a length of time; write it like "90s", "15m" or "2h"`, b)
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }
