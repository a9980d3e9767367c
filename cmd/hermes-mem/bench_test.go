package main

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"hermes/cmd/internal/cmdtest"
)

// BenchmarkList times bin/hermes-mem on a full MEMORY.md, turn about with a Go
// program that does nothing, so that both meet the same load.
func BenchmarkList(b *testing.B) {
	u, dir := newUser(b), b.TempDir()
	u.sh(`seq -f '- entry %02g is about as long as a real one would be' 40 | hermes-mem add -`)
	build := exec.Command("sh", "-c", `echo 'package main; func main() {}' >empty.go && go build -ldflags='-s -w' empty.go`)
	build.Dir = dir
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	programs := map[string]string{"empty": filepath.Join(dir, "empty"), "list": filepath.Join(cmdtest.Root(), "bin", "hermes-mem")}
	times := map[string][]time.Duration{}
	for b.Loop() {
		for name, path := range programs {
			cmd := exec.Command(path, "list")
			cmd.Env = u.env
			start := time.Now()
			if err := cmd.Run(); err != nil {
				b.Fatal(err)
			}
			times[name] = append(times[name], time.Since(start))
		}
	}
	b.ReportMetric(0, "ns/op")
	for name, all := range times {
		slices.Sort(all)
		b.ReportMetric(all[len(all)/2].Seconds()*1000, name+"-ms")
	}
}
