package policy

// NoteRefusal counts a call that was refused to one of the run's delegates.
func (p *Policy) NoteRefusal() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refused++
}
