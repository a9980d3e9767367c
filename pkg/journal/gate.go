package journal

import "hermes/pkg/run"

// gates are the checks that turn a change into a proposal. Each sees every change that
// the user did not make, and returns a reason to hold it, or "". They are a fixed list,
// so that no command can be built without one of them.
var gates = []func(j *Journal, c *Change) string{reviewMode, untrustedRun, heldByCaller, contradictsGrounds, agentsRule}

func (j *Journal) gate(tx *Tx) (why string) {
	if tx.hold != "" || j.run == nil || j.run.Author == run.User {
		return tx.hold
	}
	for _, gate := range gates {
		if why := gate(j, tx.change); why != "" {
			return why
		}
	}
	return ""
}

func reviewMode(j *Journal, _ *Change) string {
	if j.home.Settings.Learn.Mode == "review" {
		return `learn.mode is "review"`
	}
	return ""
}

func untrustedRun(j *Journal, _ *Change) string {
	if j.run.Untrusted() {
		return "the session had read untrusted text"
	}
	return ""
}

func heldByCaller(j *Journal, _ *Change) string { return j.Hold }

// agentsRule keeps an agent from binding later runs with a rule that nothing has
// tested, and from weakening a rule that it has just broken.
func agentsRule(_ *Journal, c *Change) string {
	if c.Author == run.Agent && c.Touches("rules") {
		return "it changes a rule"
	}
	return ""
}
