package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"hermes/pkg/exit"
)

// SchemaCheck returns a check that the answer is JSON of the shape in schema,
// which was read from the named file. References to other files are refused.
func SchemaCheck(name, schema string) (Check, error) {
	var s jsonschema.Schema
	if err := json.Unmarshal([]byte(schema), &s); err != nil {
		line := 1
		if syntax, ok := err.(*json.SyntaxError); ok { //nolint:errorlint // never wrapped
			line += strings.Count(schema[:syntax.Offset], "\n")
		}
		return Check{}, exit.Usage.Errorf("%s:%d: not a JSON Schema: %w", name, line, err)
	}
	if unknown := unknownType(reflect.ValueOf(s)); unknown != "" {
		return Check{}, exit.Usage.Errorf("%s: there is no type %q; the types are %s", name, unknown, strings.Join(jsonTypes, ", "))
	}
	resolved, err := s.Resolve(nil)
	if err != nil {
		return Check{}, exit.Usage.Errorf("%s: %w", name, err)
	}
	if err := resolved.Validate(nil); err != nil && strings.Contains(err.Error(), "cannot validate version") {
		return Check{}, exit.Usage.Errorf("%s: %w", name, err)
	}
	compact, _ := json.Marshal(json.RawMessage(schema))
	return Check{Name: "--schema " + name, Schema: compact, Run: func(_ context.Context, answer string) (int, string, error) {
		var v any
		if err := json.Unmarshal([]byte(Unfence(answer)), &v); err != nil {
			return 1, "not JSON: " + err.Error(), nil
		}
		if err := resolved.Validate(v); err != nil {
			return 1, err.Error(), nil
		}
		return 0, "", nil
	}}, nil
}

// Unfence returns what is inside the code block that an answer consists of.
func Unfence(answer string) string {
	answer = strings.TrimSpace(answer)
	if _, inner, ok := strings.Cut(answer, "\n"); ok && strings.HasPrefix(answer, "```") && strings.HasSuffix(inner, "```") {
		return strings.TrimSpace(strings.TrimSuffix(inner, "```"))
	}
	return answer
}

// unknownType returns a type that some part of a schema names and JSON does not
// have. The library takes it, and then finds that no answer fits.
func unknownType(v reflect.Value) (name string) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			return unknownType(v.Elem())
		}
	case reflect.Slice, reflect.Map:
		for _, part := range v.Seq2() {
			name = cmp.Or(name, unknownType(part))
		}
	case reflect.Struct:
		s, _ := v.Interface().(jsonschema.Schema)
		for _, named := range append([]string{s.Type}, s.Types...) {
			if !slices.Contains(jsonTypes, named) {
				name = cmp.Or(name, named)
			}
		}
		for _, part := range v.Fields() {
			name = cmp.Or(name, unknownType(part))
		}
	}
	return name
}

var jsonTypes = []string{"string", "integer", "number", "boolean", "array", "object", "null"}
