package rule

import (
	"errors"
	"io/fs"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
)

// An Outcome is what came of a rule in a turn in which it found a fault.
type Outcome string

// The outcomes.
const (
	Corrected  Outcome = "corrected"  // the model put it right, or did without the call
	Broken     Outcome = "broken"     // it did not
	Overridden Outcome = "overridden" // the request asked for it
)

// A Tally counts the turns in which a rule found a fault on this machine.
type Tally struct {
	Caught     int       `json:"caught"` // all of them
	Broken     int       `json:"broken"`
	Overridden int       `json:"overridden"`
	Streak     int       `json:"overridden_in_a_row"`
	Last       time.Time `json:"last,omitzero"`
}

func tallyPath(h *home.Home, name string) string {
	return h.Path("var", "state", "rules", name+".json")
}

// Tally returns the rule's counts, which are zero if it has never found a fault.
func (r *Rule) Tally(h *home.Home) (t Tally, err error) {
	err = file.ReadJSON(tallyPath(h, r.Name), &t)
	if errors.Is(err, fs.ErrNotExist) {
		return Tally{}, nil
	}
	return t, err
}

// Count adds one turn to the rule's tally, and returns the result.
func (r *Rule) Count(h *home.Home, o Outcome) (Tally, error) {
	unlock, err := file.Lock(h.Path("var", "state", "rules.lock"))
	if err != nil {
		return Tally{}, err
	}
	defer unlock()
	t, _ := r.Tally(h) // a damaged one starts anew
	t.Caught++
	t.Last = h.Now().UTC()
	t.Streak++
	if o == Overridden {
		t.Overridden++
	} else {
		t.Streak = 0
	}
	if o == Broken {
		t.Broken++
	}
	return t, file.WriteJSON(tallyPath(h, r.Name), t)
}
