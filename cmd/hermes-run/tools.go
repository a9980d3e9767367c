package main

import (
	"maps"
	"slices"
	"strings"

	"hermes/pkg/agent"
	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/tool/clarify"
	"hermes/pkg/tool/files"
	"hermes/pkg/tool/memory"
	"hermes/pkg/tool/recall"
	"hermes/pkg/tool/terminal"
	"hermes/pkg/tool/todo"
)

// families are the built-in tools, under names that --tools also accepts.
var families = map[string][]string{
	"shell":  {"terminal", "process"},
	"file":   {"read_file", "write_file", "patch", "search_files"},
	"recall": {"memory", "session_search"},
	"skills": {"skills_list", "skill_view", "skill_manage"},
	"plan":   {"todo", "clarify"},
}

func parseTools(_ *home.Home, list string) ([]string, error) {
	known := slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(families))...)))
	names := []string{}
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		switch {
		case name == "none":
		case families[name] != nil:
			names = append(names, families[name]...)
		case slices.Contains(known, name):
			names = append(names, name)
		default:
			return nil, exit.Usage.Errorf("there is no tool %q; the tools are %s", name, strings.Join(known, ", "))
		}
	}
	return names, nil
}

// tools returns the tools that can work in this run and that it has the right to.
func (r *runner) tools() []agent.Tool {
	h := r.app.Home
	tools := slices.Concat(terminal.New(h, r.shell), files.New(h, r.shell, r.memory.Journal), []agent.Tool{todo.New(r.log.history)})
	if r.record.MayWrite() {
		tool := memory.New(r.memory)
		tool.Remembers = true
		tools = append(tools, tool)
	}
	tools = append(tools, recall.Tool(h, r.record))
	tools = append(tools, r.skillTools()...)
	if r.user != nil {
		tools = append(tools, clarify.New(r.user))
	}
	return slices.DeleteFunc(tools, func(t agent.Tool) bool { return !r.record.MayUse(t.Name) })
}
