// Package tool knows the names of the tools. The tools themselves are in the packages below it.
package tool

import (
	"maps"
	"os"
	"slices"
	"strings"

	"hermes/pkg/exit"
	"hermes/pkg/home"
)

// families are the built-in tools, under names that a list may also use.
var families = map[string][]string{
	"shell":    {"terminal", "process"},
	"file":     {"read_file", "write_file", "patch", "search_files"},
	"recall":   {"memory", "session_search"},
	"skills":   {"skills_list", "skill_view", "skill_manage"},
	"plan":     {"todo", "clarify", "cronjob"},
	"web":      {"web_extract", "web_search"},
	"delegate": {"delegate_task"},
	"mcp":      {"mcp"},
}

func builtin() []string { return slices.Concat(slices.Collect(maps.Values(families))...) }

// Reserved reports whether name means something already, so that no tool of the user's can have it.
func Reserved(name string) bool {
	return name == "none" || name == "toolbox" || families[name] != nil || slices.Contains(builtin(), name) || strings.HasPrefix(name, "mcp__")
}

// Own returns the names of the folders in the user's toolbox.
func Own(h *home.Home) (names []string) {
	entries, _ := os.ReadDir(h.Path("toolbox"))
	for _, e := range entries {
		if info, err := os.Stat(h.Path("toolbox", e.Name())); err == nil && info.IsDir() && e.Name()[0] != '.' {
			names = append(names, e.Name())
		}
	}
	return names
}

// Parse returns the tools that a list of tools and families names. It is never nil.
func Parse(h *home.Home, list string) ([]string, error) {
	names := []string{}
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		switch {
		case name == "none":
		case name == "toolbox":
			names = append(names, slices.DeleteFunc(Own(h), Reserved)...)
		case families[name] != nil:
			names = append(names, families[name]...)
		case Reserved(name), slices.Contains(Own(h), name):
			names = append(names, name)
		default:
			known := slices.Sorted(slices.Values(append(builtin(), Own(h)...)))
			return nil, exit.Usage.Errorf("there is no tool %q; the tools are %s", name, strings.Join(known, ", "))
		}
	}
	return names, nil
}
