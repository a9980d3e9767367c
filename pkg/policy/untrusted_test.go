package policy

import (
	"strings"
	"testing"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/run"
)

func TestReadingStrangersTextBackIsNoticed(t *testing.T) {
	p := newPolicy(t, run.Rights{})
	for name, log := range map[string]string{
		"sessions/clean.jsonl": `{"type":"message"}`, "profiles/work/sessions/marked.jsonl": `{"type":"untrusted"}`,
	} {
		if err := file.Replace(home.Expand("~/.hermes/"+name), []byte(log), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for commands, want := range map[string]bool{
		"grep -rh tea ~/.hermes ¦ grep -R tea ~ ¦ cd ~/.hermes; rg tea ¦ rg --hidden tea ~":                          true,
		"find ~/.hermes | xargs cat ¦ cat ~/.hermes/proposals/* ¦ cat ~/.hermes/profiles/work/sessions/marked.jsonl": true,
		"grep -r tea . ¦ rg tea ~ ¦ ls ~/.hermes ¦ grep -r tea ~/.hermes/skills ¦ cat ~/.hermes/sessions/c*":         false,
	} {
		for command := range strings.SplitSeq(commands, " ¦ ") {
			if got := p.BringsUntrusted(t.Context(), command); got != want {
				t.Errorf("%q: got %v", command, got)
			}
		}
	}
}
