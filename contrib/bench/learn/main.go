// Learn measures whether what Hermes learns on some tasks helps it with others.
//
//	usage: learn SUITE [FAMILY...]
//
// Each family starts from an empty home. Its learn/ tasks are run; an answer that
// fails the hidden check draws the family's correction; the session is reviewed. Its
// test/ tasks are then run with no knowledge and with what was learned. With -all they are also
// run with every proposal accepted, and with the skill in ceiling/, written with the answers in hand.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"hermes/pkg/home"
	"hermes/pkg/journal"
	"hermes/pkg/learn/eval"
	"hermes/pkg/run"
)

var (
	repeat   = flag.Int("n", 1, "runs of each test task in each arm")
	settings = flag.String("config", "", "a config.toml that names the model")
	allArms  = flag.Bool("all", false, "also run the tests with every proposal accepted, and with the ceiling's skill")
	confined = []string{"--sandbox", "--no-network"}
)

func main() {
	log.SetFlags(log.Ltime)
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: learn [-n N] [-all] [-config FILE] SUITE [FAMILY...]")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := measure(ctx, flag.Arg(0), flag.Args()[1:]); err != nil {
		log.Fatal(err)
	}
}

func measure(ctx context.Context, suite string, families []string) error {
	list, err := os.ReadFile(filepath.Join(suite, "held-out.txt"))
	if err != nil {
		return err
	}
	heldOut := strings.Fields(string(list))
	if len(families) == 0 {
		families = slices.Clone(heldOut)
		all, _ := filepath.Glob(filepath.Join(suite, "*", "test"))
		for _, dir := range all {
			if name := filepath.Base(filepath.Dir(dir)); !slices.Contains(heldOut, name) {
				families = append(families, name)
			}
		}
	}
	scratch, err := os.MkdirTemp("", "learn-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	fmt.Print("| Tasks | Knowledge | Passed (95% interval) | Tool calls | Tokens | Made worse |\n|---|---|---|---|---|---|\n")
	var all, unseen []eval.Trial
	for _, name := range families {
		trials, err := family{filepath.Join(suite, name), scratch}.measure(ctx)
		if err != nil {
			return err
		}
		all = append(all, trials...)
		if slices.Contains(heldOut, name) {
			unseen = append(unseen, trials...)
		}
		printRows(name, trials)
	}
	printRows("held out", unseen)
	printRows("all", all)
	fmt.Printf("\nModel: %s\n", all[0].Model)
	return nil
}

func printRows(label string, trials []eval.Trial) {
	for _, s := range eval.Summarise(trials) {
		fmt.Printf("| %s | %s | %s | %s | %s | %d |\n", label, s.Arm, s.Rate(), s.Calls, s.Tokens, len(s.Worse))
	}
}

type family struct{ dir, scratch string }

func (f family) work() string { return filepath.Join(f.scratch, "work") }

func (f family) measure(ctx context.Context) (trials []eval.Trial, err error) {
	learned, err := f.newHome("learned")
	if err != nil {
		return nil, err
	}
	ceiling, err := f.newHome("ceiling")
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(ceiling.Dir, os.DirFS(filepath.Join(f.dir, "ceiling"))); err != nil {
		return nil, err
	}
	if err := f.teach(ctx, learned); err != nil {
		return nil, err
	}
	tasks, err := eval.Load(learned, filepath.Join(f.dir, "test"))
	if err != nil {
		return nil, err
	}
	for _, arm := range []eval.Arm{
		{Name: "none", Home: learned},
		{Name: "learned", Home: learned, Knows: true},
		{Name: "accepted", Home: learned, Knows: true},
		{Name: "ceiling", Home: ceiling, Knows: true},
	} {
		if arm.Name == "accepted" && !*allArms {
			break
		}
		if arm.Name == "accepted" {
			if err := acceptAll(learned); err != nil {
				return nil, err
			}
		}
		arm.Project = f.work()
		arm.Flags = confined
		if arm.Knows {
			arm.Load = eval.BestSkill(arm.Home)
		}
		for _, task := range slices.Repeat(tasks, *repeat) {
			trial, err := arm.Try(ctx, task, f.scratch)
			if err != nil {
				return nil, err
			}
			trial.Task = filepath.Base(f.dir) + "/" + trial.Task
			log.Printf("%s, %s: passed %t, %d calls, %d tokens: %.200q",
				trial.Task, trial.Arm, trial.Passed, trial.Calls, trial.Tokens, trial.Answer)
			trials = append(trials, trial)
		}
	}
	return trials, nil
}

func acceptAll(h *home.Home) error {
	j := journal.New(h, nil)
	proposals, err := j.Pending()
	for _, p := range proposals {
		if _, err := j.Accept(p.ID); err != nil { // an earlier one may have taken its place
			log.Print(err)
		}
	}
	return err
}

func (f family) newHome(name string) (*home.Home, error) {
	h := home.At(filepath.Join(f.scratch, name))
	err := errors.Join(os.RemoveAll(h.Dir), os.Mkdir(h.Dir, 0o700))
	if *settings != "" {
		b, readErr := os.ReadFile(*settings)
		err = errors.Join(err, readErr, os.WriteFile(h.Path("config.toml"), b, 0o600))
	}
	// Turn learning off, so that no review starts before the correction has been given.
	return h, errors.Join(err, h.Load(), h.Set("learn.mode", "off"))
}

// teach plays the user, who corrects a wrong result once.
func (f family) teach(ctx context.Context, h *home.Home) error {
	tasks, err := eval.Load(h, filepath.Join(f.dir, "learn"))
	if err != nil {
		return err
	}
	correction, err := os.ReadFile(filepath.Join(f.dir, "correction.txt"))
	if err != nil {
		return err
	}
	for _, task := range tasks {
		if err := task.Prepare(f.work()); err != nil {
			return err
		}
		for _, turn := range [][2]string{{"--name", task.Prompt}, {"--resume", string(correction)}} {
			answer, err := f.command(ctx, h, turn[1], "hermes-run", slices.Concat([]string{turn[0], task.Name}, task.Flags(), confined)...)
			if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
				return err
			}
			passed, err := task.Passes(ctx, h, f.work(), answer)
			log.Printf("learning on %s: passed %t: %.200q", task.Name, passed, answer)
			if err != nil {
				return err
			} else if passed {
				break
			}
		}
		changes, err := f.command(ctx, h, "", "hermes-learn", "review", task.Name)
		log.Printf("review of %s:\n%s", task.Name, changes)
		if err != nil {
			return err
		}
	}
	return nil
}

func (f family) command(ctx context.Context, h *home.Home, stdin, name string, args ...string) (string, error) {
	var user *run.Record
	cmd := user.Command(ctx, h, name, args...)
	cmd.Dir = f.work()
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	return string(out), err
}
