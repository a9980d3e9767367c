package peer

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hermes/pkg/home"
	"hermes/pkg/internal/seeded"
	"hermes/pkg/session"
)

// A trial is a home, and one log of another agent's.
type trial struct {
	*testing.T
	home          *home.Home
	agent, source string
	warnings      []string
}

func newTrial(t *testing.T, agent string) *trial {
	dir := t.TempDir()
	tr := &trial{T: t, home: home.At(filepath.Join(dir, "home")), agent: agent, source: filepath.Join(dir, "log.jsonl")}
	tr.home.Warn = func(message string) { tr.warnings = append(tr.warnings, message) }
	return tr
}

func (tr *trial) check(err error) {
	tr.Helper()
	if err != nil {
		tr.Fatal(err)
	}
}

func (tr *trial) read(path string) []byte {
	b, err := os.ReadFile(path)
	tr.check(err)
	return b
}

// run imports a source with the given content.
func (tr *trial) run(content []byte) Summary {
	tr.Helper()
	tr.check(os.WriteFile(tr.source, content, 0o600))
	s, err := Import(tr.Context(), tr.home, Options{Agent: tr.agent, Path: tr.source})
	tr.check(err)
	return s
}

func eachSample(t *testing.T, test func(tr *trial, sample, want []byte)) {
	for _, agent := range []string{"claude", "codex", "pi"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			whole := newTrial(t, agent)
			sample := whole.read(filepath.Join("..", "..", "testdata", "peers", agent+".jsonl"))
			test(newTrial(t, agent), sample, whole.read(whole.run(sample).Paths[0]))
		})
	}
}

func TestALogThatIsBeingWrittenEndsUpTheSame(t *testing.T) {
	eachSample(t, func(tr *trial, sample, want []byte) {
		random := seeded.Rand(tr)
		for size := 0; size < len(sample); size += 1 + random.IntN(300) {
			tr.run(sample[:size])
		}
		if got := tr.read(tr.run(sample).Paths[0]); !bytes.Equal(got, want) {
			tr.Errorf("got\n%s\nwant\n%s", got, want)
		}
		if all := strings.Join(tr.warnings, "\n"); strings.Contains(all, "not JSON") {
			tr.Errorf("an unfinished line counted as damaged: %s", all)
		}
	})
}

// A killed import leaves the first lines of the log, and no stamp.
func TestAnImportThatWasKilledIsFinished(t *testing.T) {
	eachSample(t, func(tr *trial, sample, want []byte) {
		path := tr.run(sample).Paths[0]
		lines := bytes.SplitAfter(want, []byte("\n"))
		for kept := 2; kept < len(lines); kept++ {
			tr.check(os.WriteFile(path, bytes.Join(lines[:kept], nil), 0o600))
			tr.check(os.RemoveAll(tr.home.Path("var", "cache")))
			tr.run(sample)
			if got := tr.read(path); !bytes.Equal(got, want) {
				tr.Fatalf("after %d lines, got\n%s\nwant\n%s", kept, got, want)
			}
		}
	})
}

func TestLimits(t *testing.T) {
	tr := newTrial(t, "pi")
	const key = "sk-abcdefghij0123456789"
	result := func(output string) string {
		return fmt.Sprintf(`{"type":"message","message":{"role":"toolResult","content":"%s"}}`+"\n", output)
	}
	s := tr.run([]byte(`{"type":"session","id":"1","timestamp":"2026-01-01T00:00:00Z"}` + "\n" +
		result(strings.Repeat("x", maxLine)) +
		`{"type":"message","message":{"role":"user","content":"again"}}` + "\n" +
		result(strings.Repeat(" ", maxTool*2/3-15)+key+strings.Repeat(" ", 3*maxTool)+"the end")))
	if len(tr.warnings) != 1 || !strings.HasSuffix(tr.warnings[0], "log.jsonl:2: skipped a line that is longer than the limit of 12 MiB") {
		t.Errorf("warnings: %q", tr.warnings)
	}
	events, err := session.Read(tr.home, s.Paths[0])
	tr.check(err)
	kept := events[len(events)-1].Content
	if s.Messages != 2 || s.Shortened != 1 || len(kept) > maxTool+10 || strings.Contains(kept, "sk-") || !strings.HasSuffix(kept, "the end") {
		t.Errorf("%+v, and %d bytes: %q", s, len(kept), strings.Fields(kept))
	}
}
