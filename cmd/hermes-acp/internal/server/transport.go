package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/coder/acp-go-sdk"

	"hermes/pkg/exit"
)

const (
	messageLimit = 10 << 20  // the SDK's, which hangs up on a longer line
	lineLimit    = 256 << 20 // up to here, a line is read for the id to refuse it by
)

// A transport stands between the editor and the SDK, for two things that the SDK lacks. It
// answers a line that is damaged or too long, and it knows when every request has had its response.
type transport struct {
	*io.PipeReader // what the SDK reads
	toSDK          *io.PipeWriter

	writing sync.Mutex
	out     io.Writer

	mu         sync.Mutex
	closed     bool
	unanswered sync.WaitGroup
}

// An envelope is as much of a message as a transport needs.
type envelope struct {
	ID     *json.RawMessage  `json:"id"`
	Method string            `json:"method"`
	Error  *acp.RequestError `json:"error"` // so that what the SDK cannot decode fails here too
	RPC    string            `json:"jsonrpc"`
}

func newTransport(out io.Writer) *transport {
	r, w := io.Pipe()
	return &transport{PipeReader: r, toSDK: w, out: out}
}

// serve passes on the messages from in until that or ctx ends. Then it cancels the requests under way, and waits for their responses.
func (t *transport) serve(ctx context.Context, in io.Reader) (err error) {
	ended := make(chan error, 1)
	go func() { ended <- t.readAll(in) }() // a read cannot be cancelled, only left behind
	select {
	case err = <-ended:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	t.mu.Lock()
	t.closed = true
	t.mu.Unlock()
	_ = t.toSDK.Close()
	t.unanswered.Wait()
	return err
}

func (t *transport) readAll(in io.Reader) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, lineLimit)
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		var e envelope
		switch {
		case len(line) == 0:
		case json.Unmarshal(line, &e) != nil:
			t.refuse(nil, acp.NewParseError(nil))
		case len(line) < messageLimit:
			t.pass(e, line)
		case e.Method != "":
			t.refuse(e.ID, invalid("the message is longer than the limit of %d MiB; attach less, or name the file", messageLimit>>20))
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return exit.Usage.Errorf("a line of stdin is longer than the limit of %d MiB", lineLimit>>20)
	}
	return lines.Err()
}

func (t *transport) pass(e envelope, line []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return
	}
	if e.ID != nil && e.Method != "" {
		t.unanswered.Add(1)
	}
	_, _ = fmt.Fprintf(t.toSDK, "%s\n", line) // the pipe is open until closed is set
}

func (t *transport) refuse(id *json.RawMessage, why *acp.RequestError) {
	line, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "error": why}) // id has been parsed
	_, _ = t.send(append(line, '\n'))                                                 // out remembers a failure
}

func (t *transport) send(line []byte) (int, error) {
	t.writing.Lock()
	defer t.writing.Unlock()
	return t.out.Write(line)
}

// Write sends one message of the SDK's.
func (t *transport) Write(line []byte) (int, error) {
	n, err := t.send(line)
	var sent struct{ Method string }
	_ = json.Unmarshal(line, &sent) // the SDK has just encoded it
	if sent.Method == "" {
		t.unanswered.Done()
	}
	return n, err
}
