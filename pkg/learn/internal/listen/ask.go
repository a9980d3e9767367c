package listen

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"hermes/pkg/internal/text"
	"hermes/pkg/learn/internal/fewshot"
	"hermes/pkg/llm"
	"hermes/share"
)

// ErrUnreadable means that a model twice gave no answer of the shape that it was asked for.
var ErrUnreadable = errors.New("the model's answer could not be read")

// ask puts input to the model under the named prompt, and returns its answer.
// Not every server enforces a schema, so it retries once if the answer does not fit.
func ask[T any](ctx context.Context, l *Listener, prompt, input string, schema json.RawMessage) (answer T, err error) {
	req := l.request(prompt, input)
	req.Schema = schema
	for range 2 {
		reply, failed := l.Complete(ctx, req)
		if failed != nil && !errors.Is(failed, llm.ErrEmpty) && !errors.Is(failed, llm.ErrCutOff) {
			return answer, failed
		}
		content := ""
		if reply != nil {
			content = reply.Message.Content
		}
		answer, err = decode[T](content, schema)
		if err == nil {
			return answer, nil
		}
		req.Messages = append(req.Messages,
			llm.Message{Role: llm.Assistant, Content: text.Head(content, 1000) + "…"},
			llm.Message{Role: llm.User, Content: share.Prompt("listen-again", "schema", string(schema))})
	}
	return answer, fmt.Errorf("%w: %s", ErrUnreadable, text.Excerpt(err.Error(), 200))
}

// request puts input below the named prompt and its examples.
func (l *Listener) request(prompt, input string) llm.Request {
	req := fewshot.Request(prompt)
	if l.Small {
		req.Temperature = new(0.0)
	} else {
		req.Messages = req.Messages[:min(len(req.Messages), 2)] // one example shows the shape of the answer
	}
	req.Messages = append(req.Messages, llm.Message{Role: llm.User, Content: input})
	return req
}

// decode returns the first object in content that fits the schema, whatever prose or fence is round it.
func decode[T any](content string, schema json.RawMessage) (answer T, err error) {
	var s jsonschema.Schema
	if err := json.Unmarshal(schema, &s); err != nil {
		return answer, err
	}
	// Strict servers demand these keywords. But a spare field does no harm, and
	// what an item leaves out is read as the cautious answer.
	s.AdditionalProperties = nil
	for _, property := range s.Properties {
		property.Items = nil
	}
	resolved, err := s.Resolve(nil)
	if err != nil {
		return answer, err
	}
	err = errors.New("it holds no JSON object")
	for at, r := range content {
		var object map[string]any
		if r != '{' || json.NewDecoder(strings.NewReader(content[at:])).Decode(&object) != nil {
			continue
		}
		err = resolved.Validate(object)
		if err == nil {
			err = json.NewDecoder(strings.NewReader(content[at:])).Decode(&answer)
			return answer, err
		}
	}
	return answer, err
}

// A field is a property of an object in a schema.
type field struct {
	name   string
	schema json.RawMessage
}

var (
	aString = json.RawMessage(`{"type":"string"}`)
	aBool   = json.RawMessage(`{"type":"boolean"}`)
)

func oneOf(values ...string) json.RawMessage {
	return fmt.Appendf(nil, `{"type":"string","enum":%s}`, marshal(values))
}

func listOf(item json.RawMessage) json.RawMessage {
	return fmt.Appendf(nil, `{"type":"array","items":%s}`, item)
}

// object keeps the fields in order: a model fills them in that order, and later answers depend on earlier ones.
func object(fields ...field) json.RawMessage {
	var names, properties []string
	for _, f := range fields {
		names = append(names, f.name)
		properties = append(properties, fmt.Sprintf("%s:%s", marshal(f.name), f.schema))
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":%s,"additionalProperties":false}`,
		strings.Join(properties, ","), marshal(names))
}

func marshal(v any) []byte {
	b, _ := json.Marshal(v) // only strings come here
	return b
}
