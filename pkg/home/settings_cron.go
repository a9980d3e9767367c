package home

import "time"

// CronSettings holds what scheduled jobs have in common.
type CronSettings struct {
	Zone    string   `toml:"zone"`    // of jobs that name none; this machine's if unset
	Deliver []string `toml:"deliver"` // for jobs that name no target
	Path    []string `toml:"path"`    // folders that jobs search before the usual ones
	Timeout Duration `toml:"timeout"`
	Keep    int      `toml:"keep"` // outputs of each job
}

func defaultCron() CronSettings { return CronSettings{Timeout: Duration{time.Hour}, Keep: 50} }

// Dotenv returns a variable from .env alone, which is all that a scheduled job has.
func (h *Home) Dotenv(name string) string { return h.dotenv[name] }
