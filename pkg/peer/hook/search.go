package hook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"hermes/pkg/exit"
)

// A hit is what hermes-search prints. Linking the index instead would slow every start of hermes-mem.
type hit struct {
	Session, Path, Role, Origin, Cwd, Snippet string
	Time                                      time.Time
}

func (h hit) String() string {
	if h.Session == "" {
		return fmt.Sprintf("%s: %s", h.Path, h.Snippet)
	}
	where := cmp.Or(h.Origin, "hermes")
	if h.Cwd != "" {
		where += " in " + filepath.Base(h.Cwd)
	}
	return fmt.Sprintf("%s, %s, %s: %s", h.Time.Local().Format(time.DateOnly), where, h.Role, h.Snippet)
}

// search returns a line for each note and past message that bears on the prompt.
func (c *call) search(ctx context.Context, prompt string) (lines []string, err error) {
	if strings.TrimSpace(prompt) == "" {
		return nil, nil
	}
	args := []string{"--related", "--json", "-"}
	if c.Session != "" {
		args = append(args, "--except="+c.Session)
	}
	cmd := c.parent.Command(ctx, c.home, "hermes-search", args...)
	cmd.Stdin = strings.NewReader(prompt)
	out, err := cmd.Output()
	switch failed, hasExited := errors.AsType[*exec.ExitError](err); {
	case err == nil:
	case ctx.Err() != nil:
		return nil, errors.New("the search took too long, so only memory was lent")
	case hasExited && failed.ExitCode() == int(exit.Failed): // nothing was found
		return nil, nil
	case hasExited:
		return nil, fmt.Errorf("%w: %s", err, failed.Stderr)
	default:
		return nil, err
	}
	for line := range bytes.Lines(out) {
		var h hit
		if err := json.Unmarshal(line, &h); err != nil {
			return nil, err
		}
		lines = append(lines, h.String())
	}
	return lines, nil
}
