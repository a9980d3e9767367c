package connect

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hermes/pkg/peer/hook"
)

func TestRemovingUndoesAdding(t *testing.T) {
	const command = "/bin/hermes-mem hook claude || true"
	rapid.Check(t, func(t *rapid.T) {
		file := rapid.MapOf(rapid.StringMatching(`[a-z]{1,3}`), rapid.SampledFrom([]any{1, "<é>", []int{}, nil})).Draw(t, "file")
		theirs := []group{{[]handler{{"command", "true", 1}}}}
		events := rapid.MapOf(rapid.SampledFrom(append(hook.Events(), "PreToolUse")), rapid.Just(theirs)).Draw(t, "events")
		if len(events) > 0 {
			file["hooks"] = events
		}
		before, _ := json.MarshalIndent(file, "", rapid.SampledFrom([]string{"  ", "    ", "\t"}).Draw(t, "indent"))
		if rapid.Bool().Draw(t, "minified") {
			before, _ = json.Marshal(file)
		}
		edit := func(source string, change func(*settings)) string {
			s, err := parse(source)
			if err != nil {
				t.Fatal(err)
			}
			change(s)
			return s.String()
		}
		connected := edit(string(before), func(s *settings) { _ = s.add(command) })
		if !json.Valid([]byte(connected)) || strings.Count(connected, command) != len(hook.Events()) {
			t.Fatalf("adding gave %s", connected)
		}
		if after := edit(connected, func(s *settings) { s.remove(isOurs) }); after != string(before) {
			t.Fatalf("got %s, want %s", after, before)
		}
	})
}
