package job

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/text"
	"hermes/pkg/internal/textscan"
	"hermes/pkg/internal/words"
	"hermes/pkg/journal"
	"hermes/pkg/run"
	"hermes/pkg/run/ask"
)

// A Store changes jobs, through the journal, for the user or for a run. Where
// a change would give a run new rights it asks the run's user, or else returns a *journal.HeldError.
type Store struct {
	home    *home.Home
	run     *run.Record
	journal *journal.Journal
}

// Open returns the jobs of h for the run r, or for the user if r is nil.
func Open(h *home.Home, r *run.Record) *Store {
	s := &Store{h, r, journal.New(h, r)}
	if user := ask.Through(r); user != nil {
		s.journal.AskThrough(context.Background(), user)
	}
	return s
}

// Draft names j if it has no name, and returns it as Create would write it.
func (s *Store) Draft(j Job) (*Job, error) {
	if j.Name == "" {
		j.Name = s.freeName(cmp.Or(j.Prompt, j.Command, strings.Join(j.Skills, " "), filepath.Base(j.PromptFile)))
	}
	if err := checkName(j.Name); err != nil {
		return nil, err
	}
	s.confine(&j)
	front, err := yaml.Marshal(j)
	if err != nil {
		return nil, err
	}
	return s.parse(j.Name, []byte("---\n"+string(front)+"---\n"+strings.TrimLeft(j.Prompt+"\n", "\n")))
}

func (s *Store) parse(name string, content []byte) (*Job, error) {
	if len(content) > fileLimit {
		return nil, exit.Usage.Errorf("the job is larger than the limit of %d MiB", fileLimit>>20)
	}
	source := text.Decode(content)
	return parse(s.home, name, source)
}

// Create writes a new job, and never replaces one.
func (s *Store) Create(draft Job) (*Job, error) {
	j, err := s.Draft(draft)
	if err != nil {
		return nil, err
	}
	return j, s.commit("add the job "+j.Name, func(tx *journal.Tx) error {
		old, err := tx.Read(relative(j.Name))
		if err != nil {
			return err
		}
		names, _ := Names(s.home) // Write reports a folder that cannot be used
		if _, taken := text.FindName(names, j.Name); taken || old != nil {
			return exit.Usage.Errorf("there is a job %q already; choose another name, or edit it", j.Name)
		}
		if err := s.journal.Screen(j.source); err != nil {
			return err
		}
		tx.Hold(s.escalation(j))
		return tx.Write(relative(j.Name), []byte(j.source))
	})
}

// Save applies the difference between before and after to a job's file, if the result is a valid job.
func (s *Store) Save(name string, before, after []byte) error {
	return s.commit("edit the job "+name, func(tx *journal.Tx) error {
		if err := tx.Merge(relative(name), before, after); err != nil {
			return err
		}
		return s.checkEdited(tx, name)
	})
}

// Update gives a job new values by key, and the prompt under "prompt". A zero
// value removes its key. The rest of the file stays as it was written.
func (s *Store) Update(name string, values map[string]any) error {
	verb := "change"
	if paused, ok := values["paused"].(bool); ok && len(values) == 1 {
		verb = "resume"
		if paused {
			verb = "pause"
		}
	}
	return s.commit(verb+" the job "+name, func(tx *journal.Tx) error {
		content, err := tx.Read(relative(name))
		if err != nil {
			return err
		}
		if content, err = rewrite(Path(s.home, name), content, values); err != nil {
			return err
		}
		if err := tx.Write(relative(name), content); err != nil || verb == "pause" {
			return err
		}
		if err := s.journal.Screen(fmt.Sprint(values)); err != nil {
			return err
		}
		return s.checkEdited(tx, name)
	})
}

// Propose is Update as a proposal, which is held for the reason why. It does nothing
// if the job has changed since it was read, or if the user has turned the same change down.
func (s *Store) Propose(j *Job, values map[string]any, reason, why string) error {
	name := relative(j.Name)
	declined, err := s.journal.Select(journal.Query{Paths: []string{name}, Declined: true})
	if err != nil {
		return err
	}
	_, err = s.journal.Commit(reason, func(tx *journal.Tx) error {
		before, err := tx.Read(name)
		if err != nil {
			return err
		}
		after, err := rewrite(Path(s.home, j.Name), before, values)
		if err != nil {
			return err
		}
		if _, err := s.parse(j.Name, after); err != nil {
			return err
		}
		isSame := func(e journal.Edit) bool { return e.After != nil && bytes.Contains(after, e.After.Bytes()) }
		wasDeclined := func(c *journal.Change) bool { return slices.ContainsFunc(slices.Concat(c.Files, c.Rejected), isSame) }
		if text.Decode(before) != j.source || slices.ContainsFunc(declined, wasDeclined) {
			return nil
		}
		tx.Hold(why)
		return tx.Write(name, after)
	})
	return err
}

// checkEdited validates a job as tx has left it, and holds the change if it would give
// the run new rights.
func (s *Store) checkEdited(tx *journal.Tx, name string) error {
	content, err := tx.Read(relative(name))
	if err != nil {
		return err
	}
	j, err := s.parse(name, content)
	if err == nil {
		tx.Hold(s.escalation(j))
	}
	return err
}

// Remove deletes a job. The journal can bring it back.
func (s *Store) Remove(name string) error {
	return s.commit("remove the job "+name, func(tx *journal.Tx) error { return tx.Remove(relative(name)) })
}

func (s *Store) commit(reason string, edit func(*journal.Tx) error) error {
	if s.run != nil && s.run.Job != "" {
		return exit.Refused.Errorf("a scheduled job may not make or change jobs")
	}
	_, err := s.journal.Commit(reason, edit)
	return err
}

// freeName makes an unused name from the first keywords of a task.
func (s *Store) freeName(task string) string {
	base := cmp.Or(strings.Join(firstWords(text.Canonical(task)), "-"), "job")
	names, _ := Names(s.home) // Create checks again, under the lock
	name := base
	for n := 2; ; n++ {
		if _, taken := text.FindName(names, name); !taken {
			return name
		}
		name = fmt.Sprint(base, "-", n)
	}
}

// firstWords returns up to three keywords, in lower case. In a script without spaces,
// the beginning of a stretch of text counts as a word.
func firstWords(task string) (kept []string) {
	const maxLetters, maxBytes = 24, 48
	end := -1 // of the last word, if it is in such a script
	for t := range words.Tokens(task) {
		word := strings.ToLower(task[t.Start:t.End])
		first, _ := utf8.DecodeRuneInString(word)
		switch last := len(kept) - 1; {
		case t.Kind != words.Word, t.Stop, utf8.RuneCountInString(word) > maxLetters, len(word) > maxBytes, !textscan.IsLegible(word):
			continue
		case t.Start == end && words.Unspaced(first):
			if len(kept[last])+len(word) > maxBytes {
				return kept
			}
			kept[last] += word
		case len(kept) == 3:
			return kept
		default:
			kept = append(kept, word)
		}
		if words.Unspaced(first) {
			end = t.End
		}
	}
	return kept
}
