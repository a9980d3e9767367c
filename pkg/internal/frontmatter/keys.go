package frontmatter

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"hermes/pkg/exit"
	"hermes/pkg/internal/text"
)

// Pairs returns the keys and values of the front matter in turn. example is a line to show if it has another shape.
func (d Doc) Pairs(path, example string) ([]*yaml.Node, error) {
	var root yaml.Node
	if err := d.Decode(path, &root); err != nil || len(root.Content) == 0 {
		return nil, err
	}
	top := root.Content[0]
	if top.Kind != yaml.MappingNode {
		return nil, exit.Usage.Errorf("%s:%d: expected lines like %q", path, top.Line, example)
	}
	return top.Content, nil
}

// Keys reads front matter that restricts a run. Beyond what Strict refuses, it refuses a
// doubtful value, since nobody would notice that a limit was ignored.
type Keys struct {
	// MayBeBlank are the keys that restrict nothing. Any other key without a value is a
	// restriction that got lost, as when its items are commented out.
	MayBeBlank []string
	// Patterns are keys for which a quoted # or comma is a value like any other.
	Patterns []string
	// InWords are the lists that may be written as words, without brackets.
	InWords []string
	Ignored []string
}

// Fill sets the fields of the struct that v points to, by their YAML names, and returns the line of each key.
func (k Keys) Fill(path string, pairs []*yaml.Node, v any) (lines Lines, err error) {
	fields := fieldsOf(v)
	lines = Lines{}
	for pair := range slices.Chunk(pairs, 2) {
		key, value := pair[0].Value, pair[1]
		field, known := fields[key]
		_, again := lines[key]
		lines[key] = pair[0].Line
		switch {
		case slices.Contains(k.Ignored, key):
		case !known:
			err = fmt.Errorf("unknown key %q%s", key, text.Suggest(key, slices.Sorted(maps.Keys(fields))))
		case again:
			err = fmt.Errorf("%s is given twice", key)
		case k.lacksValue(key, value):
			err = fmt.Errorf("%s has no value, or an empty item; give it one, or take the key out", key)
		default:
			if want := decode(value, field, slices.Contains(k.InWords, key)); want != "" {
				err = fmt.Errorf("%s must be %s", key, want)
			}
		}
		if err != nil {
			return nil, exit.Usage.Errorf("%s:%d: %w", path, lines[key], err)
		}
	}
	return lines, nil
}

func fieldsOf(v any) map[string]reflect.Value {
	byKey := map[string]reflect.Value{}
	for f, field := range reflect.ValueOf(v).Elem().Fields() {
		if key, _, _ := strings.Cut(f.Tag.Get("yaml"), ","); len(key) > 1 {
			byKey[key] = field
		}
	}
	return byKey
}

func (k Keys) lacksValue(key string, value *yaml.Node) bool {
	if slices.Contains(k.Patterns, key) && strings.TrimSpace(value.Value) != "" && value.Tag != "!!null" {
		return false
	}
	return isBlank(value) && !slices.Contains(k.MayBeBlank, key)
}

// isBlank reports whether a value, or an item of it, is missing. The list [] is a value.
func isBlank(node *yaml.Node) bool {
	switch node.Kind {
	case yaml.AliasNode:
		return node.Alias.Kind == yaml.ScalarNode && isBlank(node.Alias)
	case yaml.ScalarNode:
		value := strings.Trim(node.Value, ", \t\n")
		onlyComment := strings.HasPrefix(value, "#") && !strings.Contains(value, "\n") // commands are read verbatim
		return node.Tag == "!!null" || value == "" || onlyComment
	default:
		return slices.ContainsFunc(node.Content, isBlank)
	}
}

// isExact reports whether a number in field is what node says, and not below 0.
// YAML would cut 0.5 to 0 and 20.000 to 20, and read 0100 as 64.
func isExact(node *yaml.Node, field reflect.Value) bool {
	switch {
	case field.Kind() == reflect.Int:
		written, err := strconv.ParseInt(strings.ReplaceAll(node.Value, "_", ""), 10, 64)
		return err == nil && written == field.Int() && written >= 0
	case field.CanInt():
		return field.Int() >= 0
	case field.CanFloat():
		return field.Float() >= 0 && !math.IsInf(field.Float(), 0)
	}
	return true
}

// decode fills a field, or says what its value should have been.
func decode(node *yaml.Node, field reflect.Value, inWords bool) (want string) {
	if list, ok := field.Addr().Interface().(*[]string); ok && node.Kind == yaml.ScalarNode && node.Tag != "!!null" {
		*list = []string{node.Value}
		if inWords {
			*list = strings.Fields(strings.ReplaceAll(node.Value, ",", " "))
		}
		return ""
	}
	if node.Decode(field.Addr().Interface()) == nil && isExact(node, field) {
		return ""
	}
	return map[reflect.Kind]string{
		reflect.String: "text; put it in quotes", reflect.Bool: "true or false", reflect.Int: "a whole number, not below 0",
		reflect.Float64: "a number, not below 0", reflect.Int64: "a length of time, like 90s or 10m", reflect.Slice: "a list, like [a, b]",
	}[field.Kind()]
}
