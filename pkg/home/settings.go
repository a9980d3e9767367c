package home

import (
	"fmt"
	"time"
)

// Settings is config.toml.
type Settings struct {
	ModelSettings
	Limits    Limits           `toml:"limits"`
	Terminal  TerminalSettings `toml:"terminal"`
	Snapshots SnapshotSettings `toml:"snapshots"`
	Policy    PolicySettings   `toml:"policy"`
	Hooks     Hooks            `toml:"hooks"`
	Memory    MemorySettings   `toml:"memory"`
	Search    SearchSettings   `toml:"search"`
	Skills    SkillSettings    `toml:"skills"`
	Learn     LearnSettings    `toml:"learn"`
	Cron      CronSettings     `toml:"cron"`
	Relay     RelaySettings    `toml:"relay"`
	Web       WebSettings      `toml:"web"`
	MCP       MCPSettings      `toml:"mcp"`
	Delegate  DelegateSettings `toml:"delegate"`
	Outside   OutsideMemory    `toml:"outside_memory"`
}

func defaults() Settings {
	return Settings{
		Limits:    Limits{Turns: 1000, Retries: 3, CheckTries: 3},
		Terminal:  TerminalSettings{Timeout: Duration{3 * time.Minute}, Network: true},
		Snapshots: SnapshotSettings{Enabled: true, MaxFiles: 200_000, MaxFileMB: 10, MaxFolderMB: 250, MaxStoreMB: 1000, MaxDays: 14},
		Memory:    MemorySettings{UserLimit: 1375, Limit: 2200, ProjectLimit: 2200},
		Skills:    SkillSettings{Forge: "https://github.com", Curate: true},
		Learn:     LearnSettings{Mode: "auto", Listen: "turn", Replies: 8, Rules: true, ProveTokens: 500_000},
		Cron:      CronSettings{Timeout: Duration{time.Hour}, Keep: 50},
		Relay: RelaySettings{
			Ntfy:     NtfySettings{URL: "https://ntfy.sh", TokenEnv: "NTFY_TOKEN"},
			Telegram: TelegramSettings{URL: "https://api.telegram.org", TokenEnv: "TELEGRAM_BOT_TOKEN", ListenTokenEnv: "HERMES_TELEGRAM_TOKEN"},
		},
		Web:      WebSettings{Timeout: Duration{30 * time.Second}},
		MCP:      MCPSettings{Inline: 4000},
		Delegate: DelegateSettings{Depth: 2, Parallel: 4},
		Outside:  OutsideMemory{Workspace: "hermes", Deadline: Duration{2 * time.Second}},
	}
}

// A Duration is written as "90s", "15m" or "2h30m".
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(b []byte) (err error) {
	d.Duration, err = time.ParseDuration(string(b))
	if err != nil || d.Duration < 0 {
		return fmt.Errorf(`%q is not a length of time; write it like "90s", "15m" or "2h"`, b)
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }
