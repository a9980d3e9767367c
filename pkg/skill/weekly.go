package skill

import (
	"errors"
	"fmt"
	"os"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/run"
)

const (
	curateEvery = 7 * day
	curatedFile = "var/state/skills/curated" // its time is that of the last round
)

// CurateIfDue starts hermes-skill curate if a week has passed since the last
// round, and does not wait for it. The first call only starts the clock.
func CurateIfDue(h *home.Home) error {
	if _, err := os.Stat(h.Path("skills")); err != nil || !h.Settings.Skills.Curate {
		return nil
	}
	last, err := os.Stat(h.Path(curatedFile))
	if err == nil && h.Now().Sub(last.ModTime()).Abs() < curateEvery {
		return nil
	}
	if err := markCurated(h); err != nil || last == nil {
		return err
	}
	return run.Detach(h, "hermes-skill", "curate", "--quiet")
}

func markCurated(h *home.Home) error {
	f, err := file.Create(h.Path(curatedFile), os.O_WRONLY|os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(f, time.Now().UTC().Format(time.RFC3339))
	return errors.Join(err, f.Close())
}
