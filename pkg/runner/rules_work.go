package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hermes/pkg/internal/fence"
	"hermes/pkg/internal/rule"
	"hermes/pkg/internal/text"
	"hermes/share"
)

const ruleCheckTimeout = 10 * time.Minute

// judgeWork returns the rules that the answer and the changes to files break.
func (e *enforcer) judgeWork(ctx context.Context, answer string) (open []*breach, err error) {
	rules := e.inForce()
	work := rule.Work{Answer: trimAnswer(answer), Added: e.addedLines(rules)}
	for _, r := range rules {
		faults := e.judgeText(r, work)
		touchesFiles := slices.ContainsFunc(slices.Collect(maps.Keys(work.Added)), r.CoversFile)
		if r.Check != "" && (len(r.Files) == 0 || touchesFiles) {
			failure, err := e.runRuleCheck(ctx, r.Check, answer)
			if err != nil {
				return nil, fmt.Errorf("the check of the rule %s: %w", r.Name, err)
			}
			faults = append(faults, failure...)
		}
		if len(faults) == 0 {
			continue
		}
		if b := e.note(ctx, r, faults); !b.isSetAside() {
			open = append(open, b)
		}
	}
	return open, nil
}

// judgeText judges what will be printed. --schema and --code dictate the form of an
// answer, and so does the marker with which a job stays silent, so no rule can require another.
func (e *enforcer) judgeText(r *rule.Rule, work rule.Work) []rule.Fault {
	work.Request = e.request
	isDictated := e.spec.Schema != "" || e.spec.Code || e.spec.Job != "" && strings.Contains(work.Answer, "[SILENT]")
	if len(r.Files)+len(r.Code) > 0 || !isDictated {
		return r.Judge(work)
	}
	if e.spec.Code {
		work.Answer = fence.Code(work.Answer)
	}
	if r.Forbid == "" {
		return nil
	}
	return slices.DeleteFunc(r.Judge(work), func(f rule.Fault) bool { return f.Found == "" })
}

func coversFiles(r *rule.Rule) bool { return len(r.Files) > 0 }

// addedLines returns what the turn has added to the files that some rule covers.
func (e *enforcer) addedLines(rules []*rule.Rule) map[string]string {
	if !slices.ContainsFunc(rules, coversFiles) || e.changes == 0 {
		return nil
	}
	added, err := e.recorder.Added(func(path string) bool {
		return slices.ContainsFunc(rules, func(r *rule.Rule) bool { return r.CoversFile(path) })
	})
	if e.recorder == nil {
		err = errors.New("no snapshots are taken")
	}
	if err != nil {
		e.home.Warnf("the rules about files could not be checked in full: %v", err)
	}
	return added
}

// runRuleCheck runs a command where the session began, with the answer on its stdin.
func (e *enforcer) runRuleCheck(ctx context.Context, command, answer string) (faults []rule.Fault, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, ruleCheckTimeout, fmt.Errorf("it took more than %v", ruleCheckTimeout))
	defer cancel()
	e.asCheck(ctx, func(dir string) {
		p, startErr := e.shell.Start(command, dir)
		if startErr != nil {
			err = startErr
			return
		}
		go func() {
			_ = p.Write(answer + "\n") // a command need not read it
			p.CloseStdin()
		}()
		select {
		case <-p.Done():
		case <-ctx.Done():
			p.Kill()
			err = context.Cause(ctx)
		}
		if result := p.Result(); result.Status != 0 {
			output := cmp.Or(text.Abridge(result.Output, 4000), fmt.Sprint("exit status ", result.Status))
			faults = []rule.Fault{{Complaint: share.Prompt("rule-check-failed", "check", command, "output", output)}}
		}
	})
	return faults, err
}
