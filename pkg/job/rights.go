package job

import (
	"cmp"
	"reflect"
	"slices"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/target"
)

// confine gives a job the restrictions of the run that creates it.
func (s *Store) confine(j *Job) {
	if s.run == nil || !j.UsesAgent() {
		return
	}
	rights, set := s.run.Rights, s.home.Settings.Terminal
	if rights.Tools != nil {
		if j.Tools == nil {
			j.Tools = rights.Tools
		}
		j.Tools = slices.DeleteFunc(slices.Clone(j.Tools), func(t string) bool {
			return t == "cronjob" || t != "none" && !s.run.MayUse(t)
		})
		if len(j.Tools) == 0 {
			j.Tools = []string{"none"}
		}
	}
	j.Ask, j.Deny = union(j.Ask, rights.Ask), union(j.Deny, rights.Deny)
	j.Sandbox = j.Sandbox || rights.Sandbox != "" && !set.Sandbox
	j.ReadOnly = j.ReadOnly || rights.ReadOnly
	j.NoNetwork = j.NoNetwork || rights.NoNetwork && set.Network
	if rights.Backend != set.Backend {
		j.Backend = cmp.Or(j.Backend, rights.Backend)
	}
}

func union(a, b []string) []string {
	for _, s := range b {
		if !slices.Contains(a, s) {
			a = append(slices.Clip(a), s)
		}
	}
	return a
}

// escalation says what a run could do through j that it cannot do itself, or returns "".
func (s *Store) escalation(j *Job) string {
	if s.run == nil {
		return ""
	}
	confined, set := *j, s.home.Settings
	s.confine(&confined)
	above := func(asked, limit float64) bool { return limit > 0 && asked > limit }
	switch rights := s.run.Rights; {
	case j.Command != "" || j.Before != "" || j.Check != "":
		return "the job runs a command that no policy judges"
	case j.PromptFile != "":
		return "the job takes its rights from a prompt file"
	case len(j.Allow)+len(j.Commands)+len(j.PassEnv) > 0:
		return "the job has permissions or secrets of its own"
	case j.Model != "", j.Role != "", j.Backend != "" && j.Backend != rights.Backend:
		return "the job chooses its own model, role or back end"
	case above(float64(j.MaxTurns), float64(set.Limits.Turns)), above(float64(j.MaxTokens), float64(set.Limits.Tokens)),
		above(j.MaxCost, set.Limits.Cost), above(j.Timeout.Seconds(), set.Limits.Time.Seconds()):
		return "the job raises a cap"
	case !reflect.DeepEqual(&confined, j),
		rights.Sandbox != "" && j.Workdir != "" && !home.Within(file.Resolve(j.Dir(s.home)), file.Resolve(rights.Sandbox)):
		return "the job is less confined than the run that changes it"
	}
	for _, name := range j.Deliver {
		if t, _ := target.Parse(name, set.Relay.Targets); name != localTarget && !t.Own(set.Relay.Telegram.Users) {
			return "the job delivers to an address that is not in the settings"
		}
	}
	return ""
}
