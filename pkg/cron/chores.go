package cron

import (
	"errors"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/run"
	"hermes/pkg/skill"
)

// Chores starts the reviewer if sessions wait for it, and the curator once a
// week. It waits for neither.
func Chores(h *home.Home) error { return errors.Join(review(h), skill.CurateIfDue(h)) }

func review(h *home.Home) error {
	if queue, _ := file.List(h.Path("var", "state", "reviews"), ".json"); queue == nil {
		return nil
	}
	if _, err := run.Sibling("hermes-learn"); err != nil { // the suite may be installed without it
		return nil
	}
	return run.Detach(h, "hermes-learn", "review", "--queue", "--quiet")
}
