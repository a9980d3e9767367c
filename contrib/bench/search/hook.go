package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	"hermes/pkg/memory"
)

type hookBench struct {
	Dir      string `arg:"" type:"path" help:"Where the generated corpus is kept between runs."`
	Sessions int    `default:"10000" help:"Sessions, of 20 messages each."`
	Runs     int    `default:"31" help:"Runs of each hook; the median counts."`
	Bin      string `default:"bin" type:"existingdir" help:"The folder of the commands to measure."`
}

// settleTime lets what a hook has started in the background end before the next run.
const settleTime = 200 * time.Millisecond

func (b *hookBench) Run() error {
	// It is not the corpus of the other benchmarks, which has no memory.
	dir := filepath.Join(b.Dir, fmt.Sprint("hook-", b.Sessions))
	h, _, err := corpus(dir, b.Sessions)
	if err != nil {
		return err
	}
	g := newGenerator(4)
	for _, target := range []memory.Target{memory.User, memory.General} {
		for range 6 {
			if _, err := memory.Open(h, nil, dir).Keep("", target, g.text()); err != nil {
				return err
			}
		}
	}
	transcript := filepath.Join(dir, "claude.jsonl")
	if err := g.peerLog(logFormats[0], transcript, 10_000); err != nil {
		return err
	}
	if _, err := measure(h, "", false, filepath.Join(b.Bin, "hermes-search"), "--refresh"); err != nil {
		return err
	}
	fmt.Printf("%d messages in %d sessions; whole processes, median of %d\n\n", b.Sessions*messagesPerSession, b.Sessions, b.Runs)
	header("Hook", "ms", "CPU ms")
	for _, hook := range []struct{ name, event, prompt string }{
		{"start of a session", "SessionStart", ""},
		{"a question", "UserPromptSubmit", commonQuestion()},
		{"a long prompt", "UserPromptSubmit", g.text() + g.text() + g.text() + g.text()},
		{"end of a turn", "Stop", ""},
	} {
		input, _ := json.Marshal(map[string]string{"hook_event_name": hook.event, "prompt": hook.prompt, "cwd": dir, "transcript_path": transcript})
		var costs []cost
		for range b.Runs {
			c, err := measure(h, string(input), false, filepath.Join(b.Bin, "hermes-mem"), "hook")
			if err != nil {
				return err
			}
			costs = append(costs, c)
			time.Sleep(settleTime)
		}
		c := median(costs)
		row(hook.name, fmt.Sprintf("%.1f | %.1f", c.wall.Seconds()*1000, c.cpu.Seconds()*1000))
	}
	return nil
}
