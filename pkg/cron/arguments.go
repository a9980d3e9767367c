package cron

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hermes/pkg/job"
	"hermes/pkg/session"
)

// arguments returns the flags that make hermes-run serve j.
func arguments(j *job.Job) []string {
	args := slices.Concat(
		flag("source", session.SourceCron), flag("job", j.Name), flag("skill", j.Skills...), flag("model", j.Model),
		flag("memory", j.Memory), flag("check", j.Check),
		flag("max-turns", j.MaxTurns), flag("max-tokens", j.MaxTokens), flag("max-cost", j.MaxCost), flag("timeout", j.Timeout),
		flag("allow", j.Allow...), flag("ask", j.Ask...), flag("deny", j.Deny...), flag("pass-env", j.PassEnv...),
		flag("sandbox", j.Sandbox), flag("read-only", j.ReadOnly), flag("no-network", j.NoNetwork),
		flag("backend", j.Backend), flag("untrusted", j.Untrusted),
	)
	if j.Tools != nil {
		args = append(args, "--tools="+cmp.Or(strings.Join(j.Tools, ","), "none"))
	}
	if j.Commands != nil {
		args = append(args, "--ask=terminal")
	}
	for _, command := range j.Commands {
		args = append(args, "--allow=terminal("+command+")")
	}
	return args
}

// flag returns the named flag once for each value that is set.
func flag[T comparable](name string, values ...T) (args []string) {
	var unset T
	for _, v := range values {
		if v != unset {
			args = append(args, fmt.Sprintf("--%s=%v", name, v))
		}
	}
	return args
}
