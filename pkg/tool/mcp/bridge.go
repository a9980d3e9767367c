package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"time"

	"hermes/pkg/internal/child"
	"hermes/pkg/mcp"
)

// A bridge is one hermes-mcp call that lasts as long as the run, since servers
// such as a browser keep state from call to call. It takes one call at a time.
type bridge struct {
	calls   io.WriteCloser
	results *json.Decoder
	stderr  *child.Buffer
	kill    func()
	wait    func() error
}

func (b *bridge) isOpen() bool { return b.calls != nil }

func (b *bridge) open(cmd *exec.Cmd, input string) error {
	stderr := &child.Buffer{Limit: 4 << 10}
	cmd.Stderr = stderr
	calls, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	results, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	kill, err := child.Start(cmd)
	if err != nil {
		return err
	}
	*b = bridge{calls, json.NewDecoder(results), stderr, kill, cmd.Wait}
	_, _ = io.WriteString(calls, input) // if it has stopped, the first call says why
	return nil
}

func (b *bridge) call(ctx context.Context, c mcp.Call) (result mcp.Result, err error) {
	defer context.AfterFunc(ctx, b.kill)()
	err = json.NewEncoder(b.calls).Encode(c)
	if err == nil {
		err = b.results.Decode(&result)
	}
	if err != nil {
		b.close()
		return result, fmt.Errorf("hermes-mcp stopped: %s", cmp.Or(b.stderr.String(), err.Error()))
	}
	return result, nil
}

func (b *bridge) close() {
	if !b.isOpen() {
		return
	}
	defer time.AfterFunc(5*time.Second, b.kill).Stop()
	_ = b.calls.Close()
	_ = b.wait()
	b.kill()
	b.calls = nil
}
