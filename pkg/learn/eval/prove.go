package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/journal"
	"hermes/pkg/llm"
)

// maxPairs is how often a case is replayed each way, if its first two replays disagree.
const maxPairs = 3

// A Prover replays past runs with and without a change.
type Prover struct {
	Home   *home.Home
	Tokens int         // that are left to spend
	Show   func(Proof) // gets each proof when it is finished

	scratch string
	runs    []pastRun
	spent   llm.Usage // on the present subject
}

// Prove tests a skill, a change or a proposal. If ref is empty, it tests each proposal and learned skill that has cases
// on which it has not been tested. What makes a case worse is rejected or undone, unless it is the user's own.
func (p *Prover) Prove(ctx context.Context, ref string) (err error) {
	unlock, err := file.TryLock(p.Home.Path("var", "state", "prove.lock"))
	if errors.Is(err, file.ErrLocked) {
		return exit.Temporary.Errorf("another prove is running")
	} else if err != nil {
		return err
	}
	defer unlock()
	subjects, err := p.subjects(ref)
	if err != nil {
		return err
	}
	p.runs, err = pastRuns(p.Home)
	if err != nil || ref == "" && len(p.runs) == 0 {
		return err
	}
	if p.scratch, err = os.MkdirTemp("", "hermes-prove-"); err != nil {
		return err
	}
	defer func() { _ = removeAll(p.scratch) }()
	for _, s := range subjects {
		err := p.prove(ctx, s, ref != "")
		if errors.Is(err, errConflict) && ref == "" {
			p.Home.Warnf("%v", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (p *Prover) subjects(ref string) ([]subject, error) {
	if ref == "" {
		return unproven(p.Home)
	}
	s, err := findSubject(p.Home, ref)
	return []subject{s}, err
}

var errConflict = errors.New("cannot be tested")

// prove skips a subject that has no new case, unless it was asked for by name.
func (p *Prover) prove(ctx context.Context, s subject, named bool) error {
	with, without, err := p.homes(s)
	if err != nil {
		return fmt.Errorf("%s %w: %w", s.ID, errConflict, err)
	}
	cases := s.cases(p.runs, with, without)
	tested := ProofOf(p.Home, s.ID).Cases
	isNew := func(r pastRun) bool {
		return !slices.ContainsFunc(tested, func(c Case) bool { return c.Session == r.session })
	}
	if !named && !slices.ContainsFunc(cases, isNew) {
		return nil
	}
	proof := Proof{ID: s.ID, Reason: s.Reason, Time: p.Home.Now().UTC(), Cases: []Case{}}
	p.spent = llm.Usage{}
	for _, r := range cases {
		var c Case
		if c, err = p.compare(ctx, s, r, with, without); err != nil {
			break
		}
		proof.Cases = append(proof.Cases, c)
	}
	if err != nil && len(proof.Cases) == 0 {
		return err
	}
	proof.Tokens, proof.Cost = p.spent.Tokens(), p.spent.Cost
	proof.Verdict = proof.verdict()
	var dropErr error
	if proof.Verdict == Worse && !s.isOwn() {
		proof.Action, dropErr = p.drop(s)
	}
	p.Show(proof)
	return cmp.Or(err, dropErr, file.WriteJSON(proofPath(p.Home, s.ID), proof))
}

// compare replays one run with and without the change.
func (p *Prover) compare(ctx context.Context, s subject, r pastRun, with, without *home.Home) (Case, error) {
	c := Case{Session: r.session}
	for c.Pairs == 0 || c.Pairs < maxPairs && c.Wins+c.losses() > 0 {
		passedWithout, err := p.replay(ctx, r, without, s.skillsIn(without))
		if err != nil {
			return c, err
		}
		passedWith, err := p.replay(ctx, r, with, s.skillsIn(with))
		if err != nil {
			return c, err
		}
		c.add(passedWith, passedWithout)
	}
	c.Result = c.result()
	// An edit by hand may have no earlier version to compare with. But the run itself had one.
	if c.Result == failing && r.passed && s.Files[0].Before == nil && s.edited.After(r.time) && overlap(r.skills, s.skillsIn(with)) {
		c.Result = Worse
	}
	return c, nil
}

func (c *Case) add(passedWith, passedWithout bool) {
	c.Pairs++
	if passedWith {
		c.With++
	}
	if passedWithout {
		c.Without++
	}
	if passedWith && !passedWithout {
		c.Wins++
	}
}

func (p *Prover) drop(s subject) (action string, err error) {
	j := journal.New(p.Home, nil)
	take := j.Undo
	action = "undone"
	if s.pending {
		take, action = j.Reject, "rejected"
	}
	if _, err := take(s.ID); err != nil {
		return "", err
	}
	return action, nil
}
