// Package eval measures whether knowledge helps: it runs tasks in scratch
// folders, with and without it, and lets each task's check command judge.
// Eval's tasks are files that the user writes, and Prove's are past runs.
package eval

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/child"
	"hermes/pkg/internal/frontmatter"
)

const (
	taskLimit    = 1 << 20
	checkTimeout = 10 * time.Minute
)

// A Task is a markdown file: a prompt, under front matter that says how to judge the work.
type Task struct {
	Name   string
	Prompt string

	path     string
	check    string
	files    string // the folder to start from, if any
	tools    string
	maxTurns int
}

// Load returns the tasks in dir and the folders below it, in the order of their names.
func Load(h *home.Home, dir string) (tasks []Task, err error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	readErrs := map[string]error{}
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		if !strings.EqualFold(filepath.Ext(name), ".md") || d.Name()[0] == '.' || strings.EqualFold(d.Name(), "README.md") {
			return nil
		}
		t, err := readTask(h, filepath.Join(root, name))
		t.Name = strings.TrimSuffix(name, filepath.Ext(name))
		tasks = append(tasks, t)
		readErrs[t.path] = err // reported later, unless the file turns out to be a fixture
		return nil
	})
	if err != nil {
		return nil, exit.Usage.Errorf("%s: %w", dir, cmp.Or(errors.Unwrap(err), err))
	}
	var fixtures []string
	for _, t := range tasks {
		if t.files != "" {
			fixtures = append(fixtures, t.files)
		}
		if t.files != "" && home.Within(t.path, t.files) {
			return nil, exit.Usage.Errorf("%s: its files include the task itself, and so its check; give them a folder of their own",
				t.path)
		}
	}
	tasks = slices.DeleteFunc(tasks, func(t Task) bool { return home.WithinAny(t.path, fixtures) })
	for _, t := range tasks {
		if err := readErrs[t.path]; err != nil {
			return nil, exit.Usage.Errorf("%w", err)
		}
	}
	if len(tasks) == 0 {
		return nil, exit.Usage.Errorf("%s has no task; see hermes-learn(1) for how to write one", dir)
	}
	return tasks, nil
}

func readTask(h *home.Home, path string) (Task, error) {
	t := Task{path: path}
	source, err := h.ReadText(path, taskLimit)
	if err != nil {
		return t, err
	}
	if doc, err := frontmatter.Split(source); err == nil {
		source = doc.Verbatim("check").String()
	}
	var head struct {
		Check, Files string
		Tools        frontmatter.Words
		MaxTurns     int `yaml:"max_turns"`
	}
	if t.Prompt, _, err = frontmatter.Strict(path, source, &head, "check", "files", "tools", "max_turns"); err != nil {
		return t, err
	}
	t.check = head.Check
	t.maxTurns = head.MaxTurns
	if head.Tools != nil {
		t.tools = cmp.Or(strings.Join(head.Tools, ","), "none")
	}
	if t.Prompt == "" || strings.TrimSpace(t.check) == "" {
		return t, exit.Usage.Errorf("%s: a task needs a check in its front matter, and a prompt below that", path)
	}
	files := strings.TrimSuffix(path, filepath.Ext(path))
	if head.Files != "" {
		files = filepath.Join(filepath.Dir(path), head.Files)
	}
	if info, err := os.Stat(files); err == nil && info.IsDir() {
		t.files = files
	} else if head.Files != "" {
		return t, exit.Usage.Errorf("%s: there is no folder %s", path, files)
	}
	return t, nil
}

// Flags returns the flags for hermes-run that the task asks for.
func (t Task) Flags() (flags []string) {
	if t.tools != "" {
		flags = append(flags, "--tools="+t.tools)
	}
	if t.maxTurns != 0 {
		flags = append(flags, "--max-turns="+strconv.Itoa(t.maxTurns))
	}
	return flags
}

// Prepare makes dir hold a fresh copy of the task's files, and nothing else.
func (t Task) Prepare(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if t.files == "" {
		return os.MkdirAll(dir, 0o700)
	}
	return os.CopyFS(dir, os.DirFS(t.files))
}

// Passes runs the task's check in dir, with the answer on its stdin. The model
// never sees the check, which would give the answer away.
func (t Task) Passes(ctx context.Context, h *home.Home, dir, answer string) (bool, error) {
	limited, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	cmd := exec.CommandContext(limited, "sh", "-c", t.check)
	cmd.Dir = dir
	cmd.Stdin = strings.NewReader(answer + "\n")
	cmd.Env = append(h.CommandEnviron(), "TASK_DIR="+filepath.Dir(t.path))
	err := child.Wait(cmd)
	if status := cmd.ProcessState.ExitCode(); status == 126 || status == 127 || ctx.Err() == nil && limited.Err() != nil {
		h.Warnf("%s: the check could not be run, or did not finish (%v); that counts as a failure", t.path, err)
	}
	if _, failed := errors.AsType[*exec.ExitError](err); failed || ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	return err == nil, err
}
