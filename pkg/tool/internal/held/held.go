// Package held tells the model that its change waits for the user.
package held

import (
	"errors"

	"hermes/pkg/journal"
	"hermes/share"
)

// Result returns what to tell the model if err says that j made its change a
// proposal. That is no failure, or the model would try again.
func Result(j *journal.Journal, err error) (result string, ok bool) {
	held, ok := errors.AsType[*journal.HeldError](err)
	switch {
	case !ok:
		return "", false
	case j.Grounds != nil: // a reviewer has nobody to tell
		return share.Prompt("learn-held") + " " + share.Prompt("learn-done"), true
	}
	return share.Prompt("memory-held", "id", held.Proposal.ID, "why", held.Proposal.Held), true
}
