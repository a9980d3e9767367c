package policy

import "hermes/pkg/internal/knowledge"

// checkKnowledge judges a write that would reach later prompts without passing
// the journal. journalled says that it does pass, if it is in the home, and held that the journal would hold it.
func (p *Policy) checkKnowledge(paths []string, journalled, held bool) finding {
	var f finding
	for _, path := range paths {
		inHome := knowledge.InHome(p.home, path) != ""
		switch {
		case inHome && journalled:
			return finding{}
		case inHome, knowledge.IsShared(p.home, path):
			f.danger, f.needsUser = unjournalled, held
			f.knowledge = append(f.knowledge, path)
		case held && (knowledge.InProject(path) || knowledge.IsImported(p.start, path)):
			f.danger, f.needsUser = unjournalled, true
		}
	}
	return f
}

// holdsChanges reports whether the journal would hold a change of this run's for the user.
func (p *Policy) holdsChanges() bool {
	return p.run.Untrusted() || p.home.Settings.Learn.Mode == "review"
}

// noteEffects records what an allowed call means for later ones.
func (p *Policy) noteEffects(acts []act) error {
	for _, a := range acts {
		if a.untrusted {
			if err := p.run.MarkUntrusted(); err != nil {
				return err
			}
		}
		for _, path := range a.knowledge {
			if err := knowledge.NoteWritten(p.home, path); err != nil {
				return err
			}
		}
	}
	return nil
}
