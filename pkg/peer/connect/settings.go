package connect

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"hermes/pkg/peer/hook"
)

// timeout is in seconds. It is the most that Codex allows at the end of a session.
const timeout = 3

// settings are a file of the form {"hooks": {EVENT: [GROUP...]}}, with its layout.
type settings struct {
	root   hujson.Value
	indent string // of one level
}

type group struct {
	Hooks []handler `json:"hooks"`
}

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

func parse(source string) (*settings, error) {
	root, err := hujson.Parse([]byte(source))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, ok := root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it is not a JSON object")
	}
	s := &settings{root: root, indent: "  "}
	if len(top.Members) > 0 {
		space := top.Members[0].Name.BeforeExtra
		if at := bytes.LastIndexByte(space, '\n'); at >= 0 && len(bytes.TrimSpace(space[at:])) == 0 {
			s.indent = string(space[at+1:])
		}
	}
	return s, nil
}

func (s *settings) String() string { return s.root.String() }

// commands returns every command in the file.
func (s *settings) commands() (all []string) {
	for v := range s.root.All() {
		if command := stringOf(v.Find("/command")); command != "" {
			all = append(all, command)
		}
	}
	return all
}

func (s *settings) hooksAreOff() bool {
	off := s.root.Find("/disableAllHooks")
	return off != nil && off.Value.Kind() == 't'
}

// add puts a group with the command last in each event that lacks it. Codex
// remembers by their position which hooks the user trusts, so none may move.
func (s *settings) add(command string) error {
	events, ok := s.member(s.root.Value.(*hujson.Object), "hooks", &hujson.Object{}, 1).(*hujson.Object)
	if !ok {
		return errors.New("hooks is not an object")
	}
	for _, event := range hook.Events() {
		groups, ok := s.member(events, event, &hujson.Array{}, 2).(*hujson.Array)
		if !ok {
			return fmt.Errorf("hooks.%s is not a list", event)
		}
		if slices.ContainsFunc(groups.Elements, func(g hujson.Value) bool { return runs(g, command) }) {
			continue
		}
		g, err := s.encode(group{[]handler{{"command", command, timeout}}}, 3)
		if err != nil {
			return err
		}
		if len(groups.Elements) == 0 {
			groups.AfterExtra = s.beforeClosing(groups.AfterExtra, 2)
		}
		groups.Elements = append(groups.Elements, g)
	}
	return nil
}

// member returns the value of an object's member, which it adds as empty if there is none.
func (s *settings) member(object *hujson.Object, name string, empty hujson.ValueTrimmed, depth int) hujson.ValueTrimmed {
	for _, m := range slices.Backward(object.Members) { // of two with one name, the later counts
		if stringOf(&m.Name) == name {
			return m.Value.Value
		}
	}
	if len(object.Members) == 0 {
		object.AfterExtra = s.beforeClosing(object.AfterExtra, depth-1)
	}
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: s.newLine(depth), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: empty},
	})
	return empty
}

func (s *settings) newLine(depth int) hujson.Extra {
	return hujson.Extra("\n" + strings.Repeat(s.indent, depth))
}

// beforeClosing gives a closing bracket a line of its own, unless there is space before it already.
func (s *settings) beforeClosing(space hujson.Extra, depth int) hujson.Extra {
	if len(space) > 0 {
		return space
	}
	return s.newLine(depth)
}

func (s *settings) encode(v any, depth int) (hujson.Value, error) {
	b := bytes.NewBuffer(s.newLine(depth))
	encoder := json.NewEncoder(b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(strings.Repeat(s.indent, depth), s.indent)
	if err := encoder.Encode(v); err != nil {
		return hujson.Value{}, err
	}
	return hujson.Parse(bytes.TrimSuffix(b.Bytes(), []byte("\n")))
}

// remove takes out the handlers whose command is unwanted, and whatever that leaves empty.
func (s *settings) remove(unwanted func(command string) bool) {
	isUnwanted := func(handler *hujson.Value) bool { return unwanted(stringOf(handler.Find("/command"))) }
	emptiesGroup := func(group *hujson.Value) bool { return prune(group.Find("/hooks"), isUnwanted) }
	emptiesEvent := func(groups *hujson.Value) bool { return prune(groups, emptiesGroup) }
	hooks := s.root.Find("/hooks")
	if prune(hooks, emptiesEvent) {
		prune(&s.root, func(v *hujson.Value) bool { return v.StartOffset == hooks.StartOffset })
	}
}

// prune deletes the children of a list or an object for which goes is true, and reports whether that emptied it.
func prune(v *hujson.Value, goes func(*hujson.Value) bool) (emptied bool) {
	if v == nil {
		return false
	}
	switch parent := v.Value.(type) {
	case *hujson.Array:
		return deleteChildren(&parent.Elements, &parent.AfterExtra, func(e *hujson.Value) *hujson.Value { return e }, goes)
	case *hujson.Object:
		return deleteChildren(&parent.Members, &parent.AfterExtra, func(m *hujson.ObjectMember) *hujson.Value { return &m.Value }, goes)
	}
	return false
}

func deleteChildren[T any](children *[]T, closingSpace *hujson.Extra, valueOf func(*T) *hujson.Value, goes func(*hujson.Value) bool) (emptied bool) {
	kept := slices.DeleteFunc(slices.Clone(*children), func(child T) bool { return goes(valueOf(&child)) })
	if len(kept) == len(*children) {
		return false
	}
	*children = kept
	if len(kept) > 0 {
		valueOf(&kept[len(kept)-1]).AfterExtra = nil // or hujson would write a comma after it
	} else if len(bytes.TrimSpace(*closingSpace)) == 0 {
		*closingSpace = nil
	}
	return len(kept) == 0
}

// runs reports whether a group has a handler with the command.
func runs(group hujson.Value, command string) bool {
	for v := range group.All() {
		if stringOf(v.Find("/command")) == command {
			return true
		}
	}
	return false
}

// stringOf returns "" for anything but a string.
func stringOf(v *hujson.Value) string {
	if v == nil || v.Value.Kind() != '"' {
		return ""
	}
	return v.Value.(hujson.Literal).String()
}
