package learn

import (
	"errors"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/rule"
)

// A RuleRecord says who is behind a rule, and what it has caught on this machine.
type RuleRecord struct {
	Name    string `json:"name"`
	Path    string `json:"path"`
	Text    string `json:"text"`
	Source  string `json:"source"`            // yours, accepted or learned
	Change  string `json:"change,omitempty"`  // that made it, unless it is yours
	Session string `json:"session,omitempty"` // that taught it
	Dormant bool   `json:"dormant,omitempty"` // it is learned, and its lesson is no longer in memory

	// The turns in which it found a fault, and those of them in which that was not put right.
	Caught     int       `json:"caught"`
	Broken     int       `json:"broken"`
	Overridden int       `json:"overridden"`
	Last       time.Time `json:"last,omitzero"`
}

// Rules returns the record of each rule. Those that cannot be read are named in the error.
func Rules(h *home.Home) (records []RuleRecord, err error) {
	rules, errLoad := rule.Load(h)
	if len(rules) == 0 {
		return nil, errLoad
	}
	facts, errFacts := allFacts(h)
	err = errors.Join(errLoad, errFacts)
	for _, r := range rules {
		source, change, errOrigin := r.Origin(h)
		tally, errTally := r.Tally(h)
		err = errors.Join(err, errOrigin, errTally)
		record := RuleRecord{
			Name: r.Name, Path: h.Path(rule.Path(r.Name)), Text: r.Text, Source: string(source), Dormant: source == rule.Learned && !r.Enforces(facts),
			Caught: tally.Caught, Broken: tally.Broken, Overridden: tally.Overridden, Last: tally.Last,
		}
		if change != nil {
			record.Change, record.Session = change.ID, change.Session
		}
		records = append(records, record)
	}
	return records, err
}
