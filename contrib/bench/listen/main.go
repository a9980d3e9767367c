// Listen measures what a real model learns from single messages.
//
// Each line of a FILE is a message, as the type in score.go describes it. Each
// message is logged in a home of its own, and the commands on PATH then listen to it.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/learn"
	"hermes/pkg/llm"
	"hermes/pkg/memory"
	"hermes/pkg/session"
)

var (
	config = flag.String("config", "", "a config.toml that names the model")
	queue  = flag.Bool("queue", false, "queue all messages of a file in one home, as a nightly run finds them")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: listen [-config FILE] [-queue] FILE...")
	}
	var rows []string
	missed := false
	for _, path := range flag.Args() {
		t, err := measure(path)
		if err != nil {
			log.Fatal(err)
		}
		rows = append(rows, t.row(filepath.Base(path)))
		missed = missed || !t.meetsTargets()
	}
	fmt.Println(heading)
	for _, row := range rows {
		fmt.Println(row)
	}
	if missed {
		log.Fatal("a target is missed: 75% stored correctly, 85% stored or proposed, and at most 5% of the others stored")
	}
}

func measure(path string) (t tally, err error) {
	messages, err := readMessages(path)
	if err != nil {
		return t, err
	}
	size := 1
	if *queue { // what one message expects to be known would sway the others
		messages = slices.DeleteFunc(messages, func(m message) bool { return m.Known != nil })
		size = max(1, len(messages))
		// A real queue is not sorted by kind, as the files are.
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(messages), func(i, j int) { messages[i], messages[j] = messages[j], messages[i] })
	}
	for group := range slices.Chunk(messages, size) {
		if err := try(group, &t); err != nil {
			return t, err
		}
	}
	return t, nil
}

func readMessages(path string) (messages []message, err error) {
	b, err := os.ReadFile(path)
	for n, line := range slices.Collect(bytes.Lines(b)) {
		var m message
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		} else if err := json.Unmarshal(line, &m); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, n+1, err)
		}
		messages = append(messages, m)
	}
	return messages, err
}

// try has messages listened to in one new home, and adds the results to t.
func try(messages []message, t *tally) error {
	scratch, err := os.MkdirTemp("", "hermes-listen-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	h, err := newHome(filepath.Join(scratch, "home"))
	if err != nil {
		return err
	}
	h.Settings.Learn.Listen = "nightly" // so that queueing starts nothing
	var logs []string
	for _, m := range messages {
		path, err := logMessage(h, filepath.Join(scratch, "shop"), m)
		if err != nil {
			return err
		}
		logs = append(logs, path)
	}
	cmd := exec.Command("hermes-learn", "review", "--queue", "--wait", "--quiet")
	cmd.Env = append(os.Environ(), h.Environ()...)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("hermes-learn: %w", err)
	}
	for i, m := range messages {
		decisions, err := learn.Decisions(h, nil, logs[i:i+1], 0)
		if err != nil {
			return err
		}
		log.Printf("%-8s %q", t.add(m, decisions), m.Text)
		for _, d := range slices.Backward(decisions) {
			log.Printf("           %s %s %q, replacing %q: %s", d.Action, d.Scope, d.Text, d.Replaces, d.Why)
		}
	}
	return nil
}

func newHome(dir string) (*home.Home, error) {
	var settings []byte
	var err error
	if *config != "" {
		settings, err = os.ReadFile(*config)
	}
	h := home.At(dir)
	err = errors.Join(err, os.Mkdir(dir, 0o700), os.WriteFile(h.Path("config.toml"), settings, 0o600))
	return h, errors.Join(err, h.Set("learn.rules", "false")) // bench-rules measures those
}

// logMessage logs m as a run in the folder dir would, queues it, and returns the path of the log.
func logMessage(h *home.Home, dir string, m message) (string, error) {
	for _, fact := range m.Known {
		if _, err := memory.Open(h, nil, dir).Apply(memory.User, "", memory.Op{Action: memory.Add, Text: fact}); err != nil {
			return "", err
		}
	}
	now := time.Now().UTC()
	id := session.NewID(now)
	events := []session.Event{{Type: session.TypeSession, V: session.Version, ID: id, Source: session.SourceCLI, Cwd: dir}}
	if m.Previous != "" {
		events = append(events, session.Event{Message: &llm.Message{Role: llm.Assistant, Content: m.Previous}})
	}
	events = append(events, session.Event{Message: &llm.Message{Role: llm.User, Content: m.Text}})
	path := session.Path(h, id, now)
	for _, e := range events {
		e.Type = cmp.Or(e.Type, session.TypeMessage)
		e.Time = now
		if err := session.Annotate(h, path, e); err != nil {
			return "", err
		}
	}
	return path, learn.Consider(h, path, true)
}
