package cron

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"hermes/pkg/home"
	"hermes/pkg/run"
	"hermes/pkg/skill"
)

// Chores starts the reviewer if sessions wait for it, and the curator once a
// week. It waits for neither.
func Chores(h *home.Home) error { return errors.Join(review(h), skill.CurateIfDue(h)) }

func review(h *home.Home) error {
	queue, _ := os.ReadDir(h.Path("var", "state", "reviews")) // mostly there is none
	if !slices.ContainsFunc(queue, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), ".json") }) {
		return nil
	}
	var user *run.Record
	cmd := user.Command(context.Background(), h, "hermes-learn", "review", "--queue")
	if cmd.Err != nil { // the suite may be installed without it
		return nil
	}
	cmd.Dir, cmd.SysProcAttr = h.Dir, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}
