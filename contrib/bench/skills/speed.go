package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

const (
	rounds = 200
	// A dry run sends nothing, so no server need be there.
	config = "model = 'lab/x'\n[providers.lab]\napi = 'chat'\nbase_url = 'http://127.0.0.1:1/v1'\ncontext = 128000\n"
)

// speed times hermes-run --dry-run in homes with 0, 1 and 10 copies of dir, taking turns.
func speed(scratch, dir string) {
	copies := []int{0, 1, 10}
	times := make([][]time.Duration, len(copies))
	for _, n := range copies {
		home := filepath.Join(scratch, fmt.Sprint(n), ".hermes")
		check(os.MkdirAll(home, 0o700))
		check(os.WriteFile(home+"/config.toml", []byte(config), 0o600))
		for i := range n {
			check(os.CopyFS(filepath.Join(home, "skills", fmt.Sprint(i)), os.DirFS(dir)))
		}
	}
	for range rounds {
		for i, n := range copies {
			cmd := exec.Command(must(filepath.Abs("bin/hermes-run")), "-nq", "--dry-run", "find the genes whose expression changed with treatment")
			cmd.Dir = filepath.Join(scratch, fmt.Sprint(n))
			cmd.Env = []string{"HOME=" + cmd.Dir, "HERMES_LOCAL_SERVERS=none"}
			start := time.Now()
			check(cmd.Run())
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[rounds/2].Seconds() * 1000 }
	fmt.Print("| Copies of the folder | First run, ms | Median run, ms | Added, ms | Added to the fastest, ms |\n|---|---|---|---|---|\n")
	for i, n := range copies {
		fmt.Printf("| %d | %d | %.1f | %.1f | %.1f |\n", n, times[i][0].Milliseconds(), median(i), median(i)-median(0),
			(slices.Min(times[i])-slices.Min(times[0])).Seconds()*1000)
	}
}
