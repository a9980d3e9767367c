// Package client speaks to Model Context Protocol servers.
package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/child"
	"hermes/pkg/internal/text"
	"hermes/pkg/mcp"
	"hermes/pkg/run"
)

const (
	defaultTimeout = time.Minute
	probeTimeout   = 2 * time.Second // for learning whether a server has resources
	maxTools       = 5000
	messageLimit   = 16 << 20
)

// A Client connects to its server when it is first used, and again after a
// failure. It is not safe for concurrent use.
type Client struct {
	// Given says that the server is an mcp.GivenServer, and not from config.toml.
	Given bool

	home     *home.Home
	run      *run.Record
	name     string
	version  string
	settings home.MCPServer

	session    *sdk.ClientSession
	tools      []mcp.Tool
	stderr     *child.Buffer
	disconnect func() // closes the connection without ending the session first

	denied atomic.Pointer[error] // why the last request over HTTP was not let in
}

// New returns the client of a configured server. version is this program's.
func New(h *home.Home, r *run.Record, server, version string) (*Client, error) {
	set, ok := h.Settings.MCP.Servers[server]
	if !ok {
		return nil, exit.Usage.Errorf("config.toml has no [mcp.servers.%s]%s", server, text.Suggest(server, mcp.Servers(h)))
	}
	if (set.Command == "") == (set.URL == "") {
		return nil, exit.Usage.Errorf("%s: the server %s needs either a command or a url", h.Locate("mcp.servers."+server), server)
	}
	return &Client{home: h, run: r, name: server, version: version, settings: set}, nil
}

// Tools asks the server for its tools, and returns those that the settings include.
func (c *Client) Tools(ctx context.Context) ([]mcp.Tool, error) {
	err := c.use(ctx, func(context.Context) error { return nil })
	return c.tools, err
}

// Call calls a tool. A tool that ran and failed is a result, not an error.
func (c *Client) Call(ctx context.Context, name string, arguments json.RawMessage) (result mcp.Result, err error) {
	if err := c.checkIncluded(name); err != nil {
		return result, err
	}
	if len(arguments) == 0 {
		arguments = json.RawMessage("{}")
	}
	var reply *sdk.CallToolResult
	err = c.use(ctx, func(ctx context.Context) (err error) {
		if c.isResourceCall(name) {
			reply, err = c.callResources(ctx, name, arguments)
		} else {
			reply, err = c.session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: arguments})
		}
		return err
	})
	if refused, ok := errors.AsType[refusal](err); ok {
		return mcp.Result{Text: refused.Error(), Failed: true}, nil
	} else if err != nil {
		return result, err
	}
	return flatten(reply), nil
}

func (c *Client) checkIncluded(tool string) error {
	if !(mcp.Tool{Server: c.name, Name: tool}).Included(c.home) {
		return exit.Refused.Errorf("%s: the settings leave out the tool %s", c.name, tool)
	}
	return nil
}

// use connects if necessary and calls f. The server's timeout covers both steps.
func (c *Client) use(ctx context.Context, f func(context.Context) error) (err error) {
	limit := cmp.Or(c.settings.Timeout.Duration, defaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("no answer within %v", limit))
	defer cancel()
	if c.session == nil {
		err = c.connect(ctx)
	}
	if err == nil {
		// A write to a server that has stopped reading does not watch ctx.
		defer context.AfterFunc(ctx, c.disconnect)()
		err = f(ctx)
		if refused := c.asRefusal(err); refused != nil && ctx.Err() == nil {
			return fmt.Errorf("%s: %w", c.name, refused)
		}
	}
	if err == nil {
		return nil
	}
	return c.fail(cmp.Or(context.Cause(ctx), err))
}

// fail closes the connection, and returns err with what else is known of its cause.
func (c *Client) fail(err error) error {
	if why := c.denied.Swap(nil); why != nil {
		err = *why
	}
	c.Close()
	if failed, ok := errors.AsType[*url.Error](err); ok && c.Given {
		err = failed.Err // without the address, whose path may be a key
	}
	if c.stderr != nil && c.stderr.String() != "" {
		err = fmt.Errorf("%w; it said: %s", err, text.Excerpt(text.Tail(c.home.Redact(c.stderr.String()), 400), 400))
	}
	if exit.Of(err) == exit.Usage {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	return exit.Temporary.Errorf("%s: %w", c.name, err)
}

func (c *Client) connect(ctx context.Context) error {
	open := c.overStdio
	if c.settings.URL != "" {
		open = c.overHTTP
	}
	transport, err := open()
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, c.disconnect)()
	// Left to itself the SDK announces roots, which a server would then ask for in vain.
	options := &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}}
	client := sdk.NewClient(&sdk.Implementation{Name: "hermes", Version: c.version}, options)
	if c.session, err = client.Connect(ctx, transport, nil); err != nil {
		return err
	}
	all, err := c.listTools(ctx)
	if err != nil {
		return err
	}
	// Many servers announce resources and have none. If the list fails, the tools are still of use.
	soon, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	resources, _ := c.listResources(soon, 1)
	catalog := mcp.Catalog{Tools: all, Instructions: c.session.InitializeResult().Instructions, HasResources: len(resources) > 0}
	if err := catalog.Save(c.home, c.name); err != nil {
		c.home.Warnf("the tools of %s were not cached: %v", c.name, err)
	}
	c.tools = slices.DeleteFunc(all, func(t mcp.Tool) bool { return !t.Included(c.home) })
	return nil
}

func (c *Client) listTools(ctx context.Context) (all []mcp.Tool, err error) {
	for t, err := range c.session.Tools(ctx, nil) {
		switch {
		case errors.Is(err, errNoSuchMethod): // it has only resources
			return nil, nil
		case err != nil:
			return nil, err
		case len(all) == maxTools:
			return nil, fmt.Errorf("it has more than the limit of %d tools", maxTools)
		}
		schema, _ := json.Marshal(t.InputSchema)
		all = append(all, mcp.Tool{Server: c.name, Name: t.Name, Description: t.Description, Parameters: schema})
	}
	slices.SortFunc(all, func(a, b mcp.Tool) int { return strings.Compare(a.Name, b.Name) })
	return all, nil
}

// Close gives the server a moment to end its session, then stops it.
func (c *Client) Close() {
	if c.disconnect == nil {
		return
	}
	if c.session != nil {
		timer := time.AfterFunc(time.Second, c.disconnect)
		_ = c.session.Close()
		timer.Stop()
	}
	c.disconnect()
	c.session, c.disconnect = nil, nil
}

// flatten returns a result as text, naming what is not text.
func flatten(reply *sdk.CallToolResult) mcp.Result {
	var parts []string
	omit := func(kind string, data []byte) {
		parts = append(parts, fmt.Sprintf("[%s of %s bytes, not shown]", cmp.Or(kind, "data"), text.Count(len(data))))
	}
	for _, content := range reply.Content {
		switch c := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, c.Text)
		case *sdk.ImageContent:
			omit(c.MIMEType, c.Data)
		case *sdk.AudioContent:
			omit(c.MIMEType, c.Data)
		case *sdk.ResourceLink:
			parts = append(parts, fmt.Sprintf("[%s](%s)", c.Name, c.URI))
		case *sdk.EmbeddedResource:
			if r := c.Resource; r != nil && r.Blob != nil {
				omit(r.MIMEType, r.Blob)
			} else if r != nil {
				parts = append(parts, r.Text)
			}
		}
	}
	if parts == nil && reply.StructuredContent != nil {
		b, _ := json.Marshal(reply.StructuredContent)
		parts = []string{string(b)}
	}
	return mcp.Result{Text: strings.Join(parts, "\n"), Structured: reply.StructuredContent, Failed: reply.IsError}
}
