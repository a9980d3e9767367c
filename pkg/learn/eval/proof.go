package eval

import (
	"fmt"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/skill"
)

// The verdicts of a proof.
const (
	Proven   = "proven"
	NoWorse  = "no worse"
	Worse    = "worse"
	Untested = "untested"
)

// minWins is the fewest pairs of replays that must all go one way for a sign test to give p < 0.05.
const minWins = 6

// A Proof is what replays have shown of a change.
type Proof struct {
	ID      string    `json:"id"` // of the change or the proposal
	Reason  string    `json:"reason"`
	Time    time.Time `json:"time,omitzero"`
	Verdict string    `json:"verdict"`
	Action  string    `json:"action,omitempty"` // rejected or undone, if the change was worse
	Cases   []Case    `json:"cases"`
	Tokens  int       `json:"tokens"`
	Cost    *float64  `json:"cost,omitempty"`
}

// A Case is how one past run went when it was replayed.
type Case struct {
	Session string `json:"session"`
	Result  string `json:"result"`  // better, worse, same, or failing if it never passed
	Pairs   int    `json:"pairs"`   // of replays, one with the change and one without
	With    int    `json:"with"`    // passes
	Without int    `json:"without"` // passes
	Wins    int    `json:"wins"`    // pairs that passed only with the change
}

// The results of a case.
const (
	better  = "better"
	same    = "same"
	failing = "failing"
)

func (c Case) losses() int { return c.Wins - c.With + c.Without }

// result puts a difference of one pass down to chance.
func (c Case) result() string {
	switch {
	case c.With-c.Without > 1:
		return better
	case c.Without-c.With > 1:
		return Worse
	case c.With+c.Without == 0:
		return failing
	}
	return same
}

func (p Proof) count(result string) (n int) {
	for _, c := range p.Cases {
		if c.Result == result {
			n++
		}
	}
	return n
}

func (p Proof) verdict() string {
	wins, losses := 0, 0
	for _, c := range p.Cases {
		wins += c.Wins
		losses += c.losses()
	}
	switch {
	case p.count(Worse) > 0:
		return Worse
	case wins >= minWins && losses == 0:
		return Proven
	case p.count(failing) == len(p.Cases):
		return Untested
	}
	return NoWorse
}

// String returns the verdict with its counts.
func (p Proof) String() string {
	if len(p.Cases) == 0 {
		return Untested
	}
	s := fmt.Sprintf("%s (%d better, %d worse, %d the same", p.Verdict, p.count(better), p.count(Worse), p.count(same))
	if n := p.count(failing); n > 0 {
		s += fmt.Sprintf(", %d failing both ways", n)
	}
	return s + ")"
}

func proofPath(h *home.Home, id string) string { return h.Path("var", "state", "proofs", id+".json") }

// ProofOf returns the latest proof of a change or a proposal. Without one, the verdict is Untested.
func ProofOf(h *home.Home, id string) Proof {
	var p Proof
	if file.ReadJSON(proofPath(h, id), &p) != nil {
		return Proof{ID: id, Verdict: Untested, Cases: []Case{}}
	}
	return p
}

// ProofOfSkill is ProofOf the latest change to a skill.
func ProofOfSkill(h *home.Home, sk *skill.Skill) Proof {
	if sk.Place == skill.InHome {
		if s, err := skillSubject(h, sk); err == nil {
			return ProofOf(h, s.ID)
		}
	}
	return Proof{Verdict: Untested, Cases: []Case{}}
}
