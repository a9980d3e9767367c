package tool

import (
	"strings"

	"hermes/pkg/home"
	"hermes/pkg/role"
	"hermes/pkg/skill"
)

// OfRole returns the tools that a role has, or nil for all.
func OfRole(h *home.Home, r *role.Role) ([]string, error) {
	if r.Tools == nil {
		return nil, nil
	}
	names, err := Parse(h, strings.Join(r.Tools, ","))
	if err != nil {
		return nil, r.Blame("tools", err)
	}
	return names, nil
}

// CheckRoles returns all that is wrong with the roles, as seen from the folder dir.
func CheckRoles(h *home.Home, dir string) (problems []error) {
	library := skill.Open(h, nil, dir)
	for _, name := range role.Names(h) {
		r, err := role.Find(h, name)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		if _, err := OfRole(h, r); err != nil {
			problems = append(problems, err)
		}
		for _, name := range r.Skills {
			if _, err := library.Find(name); err != nil {
				problems = append(problems, r.Blame("skills", err))
			}
		}
	}
	return problems
}
