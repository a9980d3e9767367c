package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"hermes/cmd/internal/tty"
	"hermes/pkg/home"
	"hermes/pkg/policy"
	"hermes/pkg/prompt"
)

// mentions returns the names that follow an @ at the start of a word. A space in one has a backslash before it, or the name has quotes.
func mentions(words string) (names []string) {
	if !strings.Contains(words, "@") {
		return nil
	}
	for _, m := range regexp.MustCompile(`(?:^|[\s(])@(?:"([^"\n]+)"|((?:\\ |\S)+))`).FindAllStringSubmatch(words, -1) {
		names = append(names, m[1]+strings.ReplaceAll(m[2], `\ `, " "))
	}
	return names
}

func (c *conversation) resolve(name string) string {
	name = home.Expand(name)
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.session.Dir(), name)
}

// attachMentioned adds the files that m names with @, but for those that it has already.
// Any other word with an @, such as a decorator, stays text.
func (c *conversation) attachMentioned(m *prompt.Message, already ...string) error {
	var attached []string
	for _, name := range mentions(m.Words()) {
		if slices.Contains(already, name) {
			continue
		}
		info, err := os.Stat(c.resolve(name))
		if err != nil { // a sentence may go on after it
			name = strings.TrimRight(name, ".,;:!?)")
			info, err = os.Stat(c.resolve(name))
		}
		path := c.resolve(name)
		real, _ := filepath.EvalSymlinks(path)
		switch secrets := policy.FindSecrets(c.app.Home); {
		case err != nil && strings.ContainsAny(name, "./") && !strings.Contains(m.Words(), "\n"):
			c.screen.Aside(tty.Dim, "there is no file "+name+", so nothing is attached for it")
		case err != nil, name == "", slices.Contains(attached, path), !info.Mode().IsRegular():
		case secrets.Holds(path), secrets.Holds(real):
			return fmt.Errorf("%s holds secrets, and is not sent to a model", name)
		default:
			if err := m.Attach(c.app.Home, path); err != nil {
				return err
			}
			attached = append(attached, path)
			c.session.NoteAttached(path)
			c.screen.Aside(tty.Dim, "attached "+name)
		}
	}
	return nil
}

// complete returns what Tab can make of a word.
func (c *conversation) complete(word string, first bool) (all []string) {
	if first && strings.HasPrefix(word, "/") {
		return c.commandNames()
	}
	typed, ok := strings.CutPrefix(word, "@")
	if !ok {
		return nil
	}
	dir, start := filepath.Split(typed)
	folder := c.resolve(strings.ReplaceAll(dir, `\ `, " "))
	entries, _ := os.ReadDir(folder) // then there is nothing to offer
	for _, e := range entries {
		name := strings.ReplaceAll(e.Name(), " ", `\ `)
		if name != tty.Safe(name) || name[0] == '.' && !strings.HasPrefix(start, ".") {
			continue
		}
		if info, err := os.Stat(filepath.Join(folder, e.Name())); err == nil && info.IsDir() {
			name += "/"
		}
		all = append(all, "@"+dir+name)
	}
	return all
}

// runCommand is !COMMAND. It is the user's own, so no policy judges it and no undo takes it back.
func (c *conversation) runCommand(line string) error {
	if line == "" {
		return errors.New("there is no command to run")
	}
	output := &lastBytes{limit: 1 << 20}
	cmd := exec.Command(cmp.Or(os.Getenv("SHELL"), "/bin/sh"), "-c", line)
	cmd.Dir, cmd.Stdin = c.session.Dir(), os.Stdin
	cmd.Stdout = io.MultiWriter(os.Stdout, output)
	cmd.Stderr = cmd.Stdout
	cmd.WaitDelay = time.Second // for what it leaves in the background
	err := cmd.Run()
	if len(output.kept) > 0 && !bytes.HasSuffix(output.kept, []byte("\n")) {
		fmt.Println()
	}
	said := string(output.kept)
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		said += fmt.Sprintf("\n[%v]", err)
		c.screen.Say(tty.Yellow, err.Error())
	}
	c.session.AddOutput(line, said)
	c.screen.Notice("that goes with your next message")
	return nil
}

// lastBytes keeps at least the last limit bytes that are written to it.
type lastBytes struct {
	kept  []byte
	limit int
}

func (b *lastBytes) Write(p []byte) (int, error) {
	b.kept = append(b.kept, p...)
	if extra := len(b.kept) - b.limit; extra > b.limit {
		b.kept = slices.Delete(b.kept, 0, extra)
	}
	return len(p), nil
}
