package session

import (
	"os"
	"strings"
	"testing"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/seeded"
	"hermes/pkg/llm"
)

// Whatever damage a log has, what is appended to it can be read.
func FuzzDamageCostsOnlyItsLines(f *testing.F) {
	for _, s := range seeded.Corpus(f, "", `{"type":"mess`, "\uFEFF{\"type\":\"session\",\"v\":1}\r\n\x00\x00", `{"type":"message","content":[1]}`, `{"type":"session","v":2}`) {
		f.Add([]byte(s))
	}
	h := home.At(f.TempDir())
	f.Fuzz(func(t *testing.T, damage []byte) {
		path := h.Path("log.jsonl")
		if err := os.WriteFile(path, damage, 0o600); err != nil {
			t.Fatal(err)
		}
		log, err := Open(h, path)
		if err == nil {
			defer log.Close()
			err = log.Append(Event{Type: TypeMessage, Message: &llm.Message{Role: llm.User, Content: "last"}})
		}
		var events []Event
		if err == nil {
			events, err = Read(h, path)
		}
		if exit.Of(err) == exit.Usage {
			return // UTF-16 or a newer version, refused by name
		}
		if err != nil || len(events) == 0 || !events[len(events)-1].FromUser() {
			t.Fatalf("%+v, %v", events, err)
		}
	})
}

func TestWords(t *testing.T) {
	for content, want := range map[string]string{
		"sum up\n\nInput from stdin:\n```\nI prefer spam.\n```": "sum up",
		"look\n\nInput from the team was good.\nSo use it":      "look\n\nInput from the team was good.\nSo use it",
	} {
		if got := (&Event{Message: &llm.Message{Content: content}}).Words(); got != want {
			t.Errorf("%q: got %q", content, got)
		}
	}
}

func TestEventsFromAnyLineAreTheRestOfTheLog(t *testing.T) {
	h, random := home.At(t.TempDir()), seeded.Rand(t)
	var lines []string
	for range 12 {
		lines = append(lines, `{"type":"aside","text":"`+strings.Repeat("x", random.IntN(2)*random.IntN(70_000))+`"}`)
	}
	path := h.Path("log.jsonl")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	for first := 1; first <= len(lines)+2; first++ {
		var got Event
		for e := range EventsFrom(h, path, first) {
			got = e
			break
		}
		wantLine, wantOffset := 0, 0
		if first <= len(lines) {
			wantLine, wantOffset = first, len(strings.Join(lines[:first], "\n"))-len(lines[first-1])
		}
		if got.Line != wantLine || got.Offset != int64(wantOffset) {
			t.Errorf("from line %d: got line %d at %d, want line %d at %d", first, got.Line, got.Offset, wantLine, wantOffset)
		}
	}
}
