package shell

import (
	"strings"
	"testing"
)

// Up to 64 commands may be in the background, so each must keep little of a flood.
func TestFloodsInTheBackgroundAreBounded(t *testing.T) {
	s := openBackend(t, "local")
	var floods []*Process
	for range 12 {
		p, err := s.Start("echo first; head -c 8000000 /dev/zero; echo last", "/")
		must(t, err)
		floods = append(floods, p)
	}
	held := 0
	for _, p := range floods {
		<-p.Done()
		held += cap(p.output.head) + cap(p.output.tail)
		output := p.Result().Output
		if !strings.HasPrefix(output, "first\n") || !strings.HasSuffix(output, "last\n") || !strings.Contains(output, "limit of 1 MiB were dropped") {
			t.Errorf("the start, the end or the note of the gap is missing from %d bytes", len(output))
		}
	}
	if held > 24<<20 {
		t.Errorf("twelve floods hold %d MiB", held>>20)
	}
}
