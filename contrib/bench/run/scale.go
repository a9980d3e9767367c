package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// loop times runs of many tool calls, each of which reads four lines of a file.
func (b *bench) loop() {
	fmt.Println("| Tool calls in one run | Median ms | ms a call | Peak MB |\n|---|---|---|---|")
	for _, calls := range []int64{100, 1000} {
		s := b.hermes("loop", "--max-turns=0", "--no-learn", "work")
		s.write("lines", strings.Repeat("a line of source code, of an ordinary length\n", 1005))
		for range 5 {
			b.server.calls.Store(calls)
			s.times = append(s.times, s.run())
		}
		b.server.calls.Store(calls)
		fmt.Printf("| %d | %.0f | %.2f | %s |\n", calls, s.median(), s.median()/float64(calls), s.peakMemory())
	}
}

// crowd starts many first runs at once on one home, then looks for them all.
func (b *bench) crowd() {
	const runs = 200
	s := b.hermes("crowd", "heron")
	var succeeded atomic.Int64
	var wg sync.WaitGroup
	start := time.Now()
	for range runs {
		wg.Go(func() {
			if out, err := s.command(s.argv...).CombinedOutput(); err == nil && string(out) == answerText+"\n" {
				succeeded.Add(1)
			}
		})
	}
	wg.Wait()
	took := time.Since(start)
	found := must(s.command(filepath.Join(*binDir, "hermes-search"), "-l", "--limit=1000", "heron").Output())
	fmt.Println("| Runs at once | Succeeded | Found by search | Seconds |\n|---|---|---|---|")
	fmt.Printf("| %d | %d | %d | %.1f |\n", runs, succeeded.Load(), bytes.Count(found, []byte("\n")), took.Seconds())
}
