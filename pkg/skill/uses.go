package skill

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/internal/file"
	"hermes/pkg/run"
)

const (
	usesFile = "var/state/skills/uses.jsonl"
	usesKept = 8 << 20 // bytes; the curator drops what is older
)

// A Use is one run's loading of one skill.
type Use struct {
	Time    time.Time  `json:"time"`
	Skill   string     `json:"skill"` // its ID
	Session string     `json:"session,omitempty"`
	Run     string     `json:"run"`
	Exit    *exit.Code `json:"exit,omitempty"`   // nil if the run has not ended, or was killed
	Passed  *bool      `json:"passed,omitempty"` // overrules Exit; see Judge
}

// verdict says what a run's end tells of the skill. An outage or an interrupt tells nothing.
func (u Use) verdict() (passed, failed bool) {
	if u.Passed != nil {
		return *u.Passed, !*u.Passed
	}
	if u.Exit == nil {
		return false, false
	}
	return *u.Exit == exit.OK, *u.Exit == exit.Failed || *u.Exit == exit.CheckFailed || *u.Exit == exit.Limit
}

func (l *Library) hasUsed(s *Skill) bool { return slices.Contains(l.used, s.ID) }

// NoteUse records that the run has loaded s, once a run. A reviewer's reading is
// no use. Failure costs a warning.
func (l *Library) NoteUse(s *Skill) {
	if l.run == nil || l.run.Author == run.Review || l.hasUsed(s) {
		return
	}
	l.used = append(l.used, s.ID)
	if err := errors.Join(l.logUse(s.ID, nil), l.count(s, useTally, viewTally)); err != nil {
		l.home.Warnf("the use of %s was not counted: %v", s.ID, err)
	}
}

// NoteOutcome records how the run ended, for each skill that it used.
func (l *Library) NoteOutcome(code exit.Code) {
	for _, id := range l.used {
		if err := l.logUse(id, &code); err != nil {
			l.home.Warnf("the outcome for %s was not recorded: %v", id, err)
		}
	}
}

func (l *Library) logUse(id string, code *exit.Code) error {
	return l.log(Use{Time: l.home.Now().UTC(), Skill: id, Session: l.run.Session, Run: l.run.ID, Exit: code})
}

func (l *Library) log(u Use) error {
	line, err := json.Marshal(u)
	if err != nil {
		return err
	}
	unlock, err := file.Lock(l.home.Path(usesFile + ".lock"))
	if err != nil {
		return err
	}
	defer unlock()
	return file.AppendLine(l.home.Path(usesFile), line)
}

// Uses returns this machine's uses, oldest first, each with its run's outcome.
func (l *Library) Uses() (uses []Use, err error) {
	b, err := file.Read(l.home.Path(usesFile), 1<<30)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	at, n := map[[2]string]int{}, 0
	for line := range bytes.Lines(b) {
		var u Use
		if n++; json.Unmarshal(line, &u) != nil {
			l.home.Warnf("%s:%d: skipped a damaged line", l.home.Path(usesFile), n)
		} else if i, ok := at[[2]string{u.Run, u.Skill}]; ok {
			uses[i].Exit, uses[i].Passed = u.Exit, cmp.Or(u.Passed, uses[i].Passed)
		} else {
			at[[2]string{u.Run, u.Skill}], uses = len(uses), append(uses, u)
		}
	}
	return uses, err
}

func (l *Library) trimUses() error {
	unlock, err := file.Lock(l.home.Path(usesFile + ".lock"))
	if err != nil {
		return err
	}
	defer unlock()
	b, _ := file.Read(l.home.Path(usesFile), 1<<30) // Uses reports what is wrong with it
	if len(b) <= usesKept {
		return nil
	}
	_, newest, _ := bytes.Cut(b[len(b)-usesKept:], []byte("\n"))
	return file.Replace(l.home.Path(usesFile), newest, 0o600)
}
