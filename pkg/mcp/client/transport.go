package client

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/kballard/go-shellquote"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/child"
	"hermes/pkg/internal/rest"
)

const messageLimit = 16 << 20

// transport opens the way to the server, and sets c.hangUp.
func (c *Client) transport() (sdk.Transport, error) {
	if c.set.URL != "" {
		return c.overHTTP()
	}
	argv, err := shellquote.Split(c.set.Command)
	if err != nil || len(argv) == 0 {
		return nil, exit.Usage.Errorf("cannot split the command %q into words", c.set.Command)
	}
	argv = append(argv, c.set.Args...)
	for i := range argv {
		argv[i] = home.Expand(argv[i])
	}
	cmd := exec.CommandContext(context.Background(), argv[0], argv[1:]...)
	cmd.Env = append(c.home.CommandEnviron(c.set.PassEnv...), c.run.Environ()...)
	for name, value := range c.set.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return c.overPipes(cmd)
}

func (c *Client) overPipes(cmd *exec.Cmd) (sdk.Transport, error) {
	// Not StdoutPipe: Wait would close that before the last answer is read.
	stdout, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	c.stderr = &child.Buffer{Limit: 64 << 10}
	cmd.Stdout, cmd.Stderr = theirs, c.stderr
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
	c.hangUp = func() {
		_ = stdin.Close() // which is how the protocol asks a server to stop
		select {
		case <-ended:
		case <-time.After(500 * time.Millisecond):
		}
		kill()
		_ = stdout.Close()
	}
	return &sdk.IOTransport{Reader: stdout, Writer: stdin, MaxLineLength: messageLimit}, nil
}

func (c *Client) overHTTP() (sdk.Transport, error) {
	header := http.Header{}
	for name, value := range c.set.Headers {
		header.Set(name, value)
	}
	if name := c.set.KeyEnv; name != "" {
		key, err := c.home.NeedSecret(name)
		if err != nil {
			return nil, err
		}
		header.Set("Authorization", "Bearer "+key)
	}
	open, hangUp := context.WithCancel(context.Background())
	c.hangUp = hangUp
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DialContext = func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(open, network, address)
		if err == nil {
			context.AfterFunc(open, func() { _ = conn.Close() })
		}
		return conn, err
	}
	return &sdk.StreamableClientTransport{
		Endpoint: c.set.URL, DisableStandaloneSSE: true, MaxEventSize: messageLimit,
		HTTPClient: &http.Client{Transport: withHeader{transport, header, &c.unauthorized}, CheckRedirect: rest.Stay},
	}, nil
}

type withHeader struct {
	next         http.RoundTripper
	header       http.Header
	unauthorized *atomic.Bool // the SDK reports that only in words
}

func (w withHeader) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	for name, values := range w.header {
		req.Header[name] = values
	}
	resp, err := w.next.RoundTrip(req)
	if err == nil {
		w.unauthorized.Store(resp.StatusCode == http.StatusUnauthorized)
		resp.Body = struct {
			io.Reader
			io.Closer
		}{io.LimitReader(resp.Body, 4*messageLimit), resp.Body}
	}
	return resp, err
}
