package main

import (
	"cmp"
	"slices"

	"hermes/pkg/role"
	"hermes/pkg/run"
	"hermes/pkg/session"
	"hermes/pkg/tool"
)

// openRole finds the role that --as names, or that the conversation already
// has. Flags choose the model over it, and can only narrow its tools.
func (r *runner) openRole(want *run.Record) (err error) {
	had := r.log.last(session.TypeRole).Text
	if r.role = (&role.Role{}); r.As == "" && had == "" {
		return nil
	}
	if r.role, err = role.Find(r.app.Home, cmp.Or(r.As, had)); err != nil {
		return err
	}
	if r.recast() {
		r.log.pending = &session.Event{Type: session.TypeRole, Time: r.app.Home.Now().UTC(), Text: r.role.Name}
		r.Model = cmp.Or(r.Model, r.role.Model)
	}
	tools, err := tool.OfRole(r.app.Home, r.role)
	if tools != nil {
		want.Rights.Tools = slices.DeleteFunc(tools, func(name string) bool { return !want.MayUse(name) })
	}
	return err
}

// recast reports whether the conversation takes on a role with this run.
func (r *runner) recast() bool { return r.role.Name != r.log.last(session.TypeRole).Text }

func (r *runner) loadRoleSkills() error {
	if !r.recast() {
		return nil
	}
	for _, name := range r.role.Skills {
		if err := r.loadSkill(name); err != nil {
			return r.role.Blame("skills", err)
		}
	}
	return nil
}
