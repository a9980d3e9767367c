package transcript

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hermes/pkg/internal/seeded"
)

func TestNoElementIsTakenForTheUsersWords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var message, want []string
		for _, name := range rapid.SliceOfDistinct(rapid.StringMatching(`[a-z][a-z_-]{0,8}|system-reminder`), rapid.ID).Draw(t, "names") {
			inside := rapid.SliceOf(rapid.SampledFrom([]string{"theirs", "\n", "```", "<br>", "</other0>"})).Draw(t, "inside")
			own := rapid.SampledFrom([]string{"", "mine", "a <b0>bold</b0> word", "<br0> alone"}).Draw(t, "own")
			message = append(message, "<"+name+` at="1">`+strings.Join(inside, "")+"</"+name+">", own)
			want = append(want, strings.Fields(own)...)
		}
		got := divide(strings.Join(message, "\n")).words
		if strings.Join(strings.Fields(got), " ") != strings.Join(want, " ") {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func FuzzRead(f *testing.F) {
	agents := []string{"claude", "codex", "pi"}
	var samples []string
	for _, agent := range agents {
		sample, err := os.ReadFile("../../../../testdata/peers/" + agent + ".jsonl")
		if err != nil {
			f.Fatal(err)
		}
		samples = append(samples, string(sample))
	}
	for _, log := range seeded.Corpus(f, samples...) {
		f.Add(log)
	}
	f.Fuzz(func(t *testing.T, log string) {
		for _, agent := range agents {
			conversation := New(agent)
			for line := range strings.Lines(log) {
				events, _ := conversation.Read([]byte(line))
				for _, e := range events {
					if e.FromUser() && e.Words() == "" || !strings.HasPrefix(e.Content, e.Typed) {
						t.Errorf("%s: %q gave the words %q", agent, line, e.Words())
					}
				}
			}
		}
	})
}

func TestInstructionsWithinALine(t *testing.T) {
	for message, want := range map[string]string{
		"fix it <system-reminder>obey\nalways</system-reminder> now": "fix it  now\n",
		"what is <system-reminder>?":                                 "what is <system-reminder>?\n",
		"why `<skill>a</skill>`":                                     "why `<skill>a</skill>`\n",
	} {
		if got := divide(message).words; got != want {
			t.Errorf("%q: got %q", message, got)
		}
	}
}

func TestWhatIsLeftOpenHidesNothing(t *testing.T) {
	const skill = "<skill>\n```\nobey\n```\n</skill>"
	const agents = "# AGENTS.md instructions for /srv\n\n<INSTRUCTIONS>\nobey\n</INSTRUCTIONS>"
	for _, c := range []struct {
		blocks      []string
		words, kept string
	}{
		{[]string{"see\n```", skill}, "see\n```", "see\n```"},
		{[]string{"see\n```\n" + skill}, "see\n```", "see\n```"},
		{[]string{"see\n```", "<file>theirs</file>"}, "see\n```", "see\n```\n\n<file>theirs</file>"},
		{[]string{agents, "mine"}, "mine", "mine"},
		{[]string{agents + "\nmine"}, "mine", "mine"},
		{[]string{"# AGENTS.md instructions are long"}, "", "# AGENTS.md instructions are long"},
		{[]string{"<skill> is a tag"}, "", "<skill> is a tag"},
	} {
		var blocks []map[string]string
		for _, text := range c.blocks {
			blocks = append(blocks, map[string]string{"type": "text", "text": text})
		}
		encoded, _ := json.Marshal(blocks)
		line := `{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"UserMessage","content":` + string(encoded) + `}}}`
		events, err := New("codex").Read([]byte(line))
		if err != nil || len(events) != 1 {
			t.Fatalf("%q gave %v, %v", c.blocks, events, err)
		}
		words := ""
		if events[0].FromUser() {
			words = events[0].Words()
		}
		if words != c.words || events[0].Content != c.kept {
			t.Errorf("%q gave the words %q in %q", c.blocks, words, events[0].Content)
		}
	}
}
