package run

import (
	"cmp"
	"slices"
)

// Access says what a run may do with knowledge.
type Access string

// The levels of access. The zero value is Write.
const (
	Off   Access = "off"
	Read  Access = "read"
	Write Access = "write"
)

// Rights is what a run may do.
type Rights struct {
	Tools  []string `json:"tools"` // nil means all, empty means none
	Memory Access   `json:"memory,omitempty"`
	Allow  []string `json:"allow,omitempty"`
	Ask    []string `json:"ask,omitempty"`
	Deny   []string `json:"deny,omitempty"`
	Yes    bool     `json:"yes,omitempty"`

	NoRules bool `json:"no_rules,omitempty"` // the home's rules are not enforced

	// Where commands run.
	Backend   string `json:"backend,omitempty"`
	Sandbox   string `json:"sandbox,omitempty"` // the one folder that they may write in
	ReadOnly  bool   `json:"read_only,omitempty"`
	NoNetwork bool   `json:"no_network,omitempty"`
}

// within returns r narrowed to what the parent has. Permissions come only from
// the parent; prohibitions add up.
func (r Rights) within(parent Rights) Rights {
	if r.Tools == nil {
		r.Tools = parent.Tools
	} else if parent.Tools != nil {
		r.Tools = slices.DeleteFunc(slices.Clone(r.Tools), func(t string) bool { return !slices.Contains(parent.Tools, t) })
	}
	if parent.Memory == Off || parent.Memory == Read && r.Memory != Off {
		r.Memory = parent.Memory
	}
	r.Allow, r.Yes, r.Backend = parent.Allow, parent.Yes, parent.Backend
	r.NoRules = parent.NoRules
	r.Ask, r.Deny = slices.Concat(parent.Ask, r.Ask), slices.Concat(parent.Deny, r.Deny)
	r.Sandbox = cmp.Or(parent.Sandbox, r.Sandbox)
	r.ReadOnly, r.NoNetwork = r.ReadOnly || parent.ReadOnly, r.NoNetwork || parent.NoNetwork
	return r
}

// MayUse reports whether the run has the named tool.
func (r *Record) MayUse(tool string) bool {
	return r == nil || r.Rights.Tools == nil || slices.Contains(r.Rights.Tools, tool)
}

// MayRead reports whether the run may see memory.
func (r *Record) MayRead() bool { return r == nil || r.Rights.Memory != Off }

// MayWrite reports whether the run may change knowledge.
func (r *Record) MayWrite() bool {
	return r == nil || r.Rights.Memory == "" || r.Rights.Memory == Write
}
