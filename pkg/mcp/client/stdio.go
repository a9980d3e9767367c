package client

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/child"
	"hermes/pkg/internal/variables"
)

// overStdio starts the server, and sets c.disconnect.
func (c *Client) overStdio() (sdk.Transport, error) {
	if c.Given {
		return c.overPipes(c.givenCommand())
	}
	argv, err := shellquote.Split(c.settings.Command)
	if err != nil || len(argv) == 0 {
		return nil, exit.Usage.Errorf("cannot split the command %q into words", c.settings.Command)
	}
	argv = append(argv, c.settings.Args...)
	expand := variables.Expander{Home: c.home}
	for i := range argv {
		argv[i] = expand.Argument(home.Expand(argv[i]))
	}
	cmd := exec.CommandContext(context.Background(), argv[0], argv[1:]...)
	cmd.Dir = expand.Value(home.Expand(c.settings.Cwd), false)
	cmd.Env = append(c.home.CommandEnviron(c.settings.PassEnv...), c.run.Environ()...)
	for name, value := range c.settings.Env {
		cmd.Env = append(cmd.Env, name+"="+expand.Value(value, home.SoundsSecret(name)))
	}
	if expand.Err != nil {
		return nil, expand.Err
	}
	return c.overPipes(cmd)
}

func (c *Client) givenCommand() *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), c.settings.Command, c.settings.Args...)
	cmd.Dir = c.settings.Cwd
	cmd.Env = append(c.home.CommandEnviron(), c.run.Environ()...)
	for name, value := range c.settings.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

func (c *Client) overPipes(cmd *exec.Cmd) (sdk.Transport, error) {
	// Not StdoutPipe: Wait would close that before the last answer is read.
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childStdout.Close()
	c.stderr = &child.Buffer{Limit: 64 << 10}
	cmd.Stdout, cmd.Stderr = childStdout, c.stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, errors.Join(err, stdout.Close())
	}
	kill, err := child.Start(cmd)
	if err != nil {
		return nil, errors.Join(exit.Usage.Errorf("%w", err), stdout.Close())
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	messages, toMessages := io.Pipe()
	go func(stray io.Writer) { toMessages.CloseWithError(keepMessages(stdout, toMessages, stray)) }(c.stderr)
	c.disconnect = func() {
		_ = stdin.Close() // which is how the protocol asks a server to stop
		select {
		case <-ended:
		case <-time.After(500 * time.Millisecond):
		}
		kill()
		_ = stdout.Close()
		_ = messages.Close()
	}
	return &sdk.IOTransport{Reader: messages, Writer: stdin, MaxLineLength: messageLimit}, nil
}

// keepMessages copies the protocol's messages from a server's stdout. Many servers also
// log there; such lines go to stray, which the user sees if the server fails.
func keepMessages(stdout io.Reader, messages, stray io.Writer) error {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, messageLimit)
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		to := messages
		if _, err := jsonrpc.DecodeMessage(line); err != nil {
			to = stray
		}
		if _, err := fmt.Fprintf(to, "%s\n", line); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a message is longer than the limit of %d MiB", messageLimit>>20)
	}
	return lines.Err()
}
