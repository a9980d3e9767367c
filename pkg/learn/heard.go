package learn

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/project"
	"hermes/pkg/journal"
	"hermes/pkg/learn/internal/evidence"
	"hermes/pkg/learn/internal/lesson"
	"hermes/pkg/session"
)

// heardDir has a file for each message that has been listened to, named by a
// digest of its words. It is empty if they held no lesson, and otherwise a heardRecord.
const heardDir = "var/state/heard"

// maxReplyHearings is how often a reply that holds no lesson, such as "go on", is paid for.
const maxReplyHearings = 3

// A heardRecord says when a message with a lesson was said, and the memoryState after it was processed.
type heardRecord struct {
	Said  time.Time `json:"said"`
	State string    `json:"state"`
}

// memoryState changes when a fact is replaced or removed, or a setting changes.
// Only then can the same words give another result, as when a user returns to an old preference.
func memoryState(h *home.Home) (state string) {
	for _, path := range []string{journal.Archive, "config.toml"} {
		if info, err := os.Stat(h.Path(path)); err == nil {
			state += fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
		}
	}
	return state
}

// heardPath names the file for some words. What they taught may depend on the
// project, or on the answer before them; each is then part of the name.
func heardPath(h *home.Home, words, project, previous string) string {
	key := strings.Join(strings.Fields(words), " ") + "\x00" + project + "\x00" + previous
	return h.Path(heardDir, fmt.Sprintf("%.16x", sha256.Sum256([]byte(key))))
}

// wasHeard reports whether u, said in the folder dir, can teach nothing new.
func wasHeard(h *home.Home, dir string, u evidence.Utterance) bool {
	holds := func(path string) bool {
		if info, err := os.Stat(path); err != nil || info.Size() == 0 {
			return err == nil
		}
		var was heardRecord
		return file.ReadJSON(path, &was) == nil && (!u.Time.After(was.Said) || was.State == memoryState(h))
	}
	if holds(heardPath(h, u.Words, "", "")) || holds(heardPath(h, u.Words, "", u.Previous)) {
		return true
	}
	here := project.Name(h, dir)
	return holds(heardPath(h, u.Words, here, "")) || holds(heardPath(h, u.Words, here, u.Previous))
}

// markHeard notes that u has been listened to, with the given result.
func markHeard(h *home.Home, dir string, u evidence.Utterance, decisions []session.Decision) error {
	if len(decisions) == 0 {
		return markNoLesson(h, u)
	}
	here := ""
	if slices.ContainsFunc(decisions, func(d session.Decision) bool { return d.Scope == string(lesson.Project) }) {
		here = project.Name(h, dir)
	}
	return file.WriteJSON(heardPath(h, u.Words, here, u.Previous), heardRecord{u.Time, memoryState(h)})
}

// markNoLesson records that u held no lesson. After another answer a reply may mean something
// else, or be a missed correction said again, so only its last hearing holds for all answers.
func markNoLesson(h *home.Home, u evidence.Utterance) error {
	path := heardPath(h, u.Words, "", "")
	if u.Previous != "" {
		hearings, err := increment(path + ".count")
		if err != nil {
			return err
		}
		if hearings < maxReplyHearings {
			path = heardPath(h, u.Words, "", u.Previous)
		}
	}
	f, err := file.Create(path, os.O_WRONLY|os.O_TRUNC)
	if err != nil {
		return err
	}
	return f.Close()
}

// increment adds one to the count in a file, and returns the result.
func increment(path string) (count int, err error) {
	_ = file.ReadJSON(path, &count) // a missing or damaged count starts again
	count++
	return count, file.WriteJSON(path, count)
}

// markUnreadable records that the model could not label words. They are skipped until memoryState changes.
func markUnreadable(h *home.Home, words string) error {
	return file.WriteJSON(heardPath(h, words, "", ""), heardRecord{State: memoryState(h)})
}
