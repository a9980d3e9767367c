package client

import (
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/login"
	"hermes/pkg/internal/variables"
)

const maxRedirects = 5

// An endpoint is the address of a server, and what every request to it carries.
type endpoint struct {
	url    *url.URL
	header http.Header
}

func (c *Client) endpoint() (e endpoint, err error) {
	expand := variables.Expander{Home: c.home}
	fill := expand.Value
	if c.Given {
		fill = func(value string, _ bool) string { return value }
	}
	e.header = http.Header{}
	for name, value := range c.settings.Headers {
		e.header.Set(name, fill(value, home.SoundsSecret(strings.ReplaceAll(name, "-", "_"))))
	}
	if name := c.settings.KeyEnv; name != "" {
		key, err := c.home.NeedSecret(name)
		if err != nil {
			return e, err
		}
		e.header.Set("Authorization", "Bearer "+key)
	}
	address := fill(c.settings.URL, false)
	if expand.Err != nil {
		return e, expand.Err
	}
	e.url, err = url.Parse(address)
	if err != nil || e.url.Scheme != "http" && e.url.Scheme != "https" {
		return e, exit.Usage.Errorf("mcp.servers.%s.url is not an http or https address", c.name)
	}
	return e, nil
}

// overHTTP prepares to dial the server, and sets c.disconnect.
func (c *Client) overHTTP() (sdk.Transport, error) {
	e, err := c.endpoint()
	if err != nil {
		return nil, err
	}
	signedIn, err := c.loginFor(e)
	if err != nil {
		return nil, err
	}
	connCtx, cancel := context.WithCancel(context.Background())
	c.disconnect = cancel
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DialContext = func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(connCtx, network, address)
		if err == nil {
			context.AfterFunc(connCtx, func() { _ = conn.Close() })
		}
		return conn, err
	}
	return &sdk.StreamableClientTransport{
		Endpoint: e.url.String(), DisableStandaloneSSE: true, MaxEventSize: messageLimit,
		HTTPClient: &http.Client{Transport: &authorizer{c, transport, e.header, signedIn}, CheckRedirect: withinOrigin},
	}, nil
}

// withinOrigin follows only a redirect that keeps the request whole, and its key at the server that the user named.
func withinOrigin(req *http.Request, via []*http.Request) error {
	status := req.Response.StatusCode
	keepsRequest := status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
	if !keepsRequest || origin(req.URL) != origin(via[0].URL) || len(via) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

func origin(u *url.URL) string { return u.Scheme + "://" + u.Host }

// An authorizer adds credentials to each request.
type authorizer struct {
	client *Client
	next   http.RoundTripper
	header http.Header
	login  *login.Login // nil if the user has not signed in
}

func (a *authorizer) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, token, err := a.send(req, "")
	if err == nil && resp.StatusCode == http.StatusUnauthorized && a.login != nil {
		_ = resp.Body.Close()
		resp, _, err = a.send(req, token) // a token can be withdrawn before its time
	}
	if err != nil {
		return nil, err
	}
	if resp.StatusCode == http.StatusUnauthorized {
		a.client.deny(a.client.unauthorized())
	} else {
		a.client.denied.Store(nil)
	}
	resp.Body = struct {
		io.Reader
		io.Closer
	}{io.LimitReader(resp.Body, 4*messageLimit), resp.Body}
	return resp, nil
}

// send sends a copy of req, with a token other than the one refused, and returns that token.
func (a *authorizer) send(req *http.Request, refused string) (resp *http.Response, token string, err error) {
	req = req.Clone(req.Context())
	maps.Copy(req.Header, a.header)
	if req.GetBody != nil {
		if req.Body, err = req.GetBody(); err != nil {
			return nil, "", err
		}
	}
	if a.login != nil {
		if token, err = a.login.AccessToken(req.Context(), refused); err != nil {
			a.client.deny(err)
			return nil, "", err
		}
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err = a.next.RoundTrip(req)
	return resp, token, err
}

func (c *Client) unauthorized() error {
	if c.Given {
		return exit.Usage.Errorf("Unauthorized; check its headers in the program that gave it, such as your editor")
	}
	return exit.Usage.Errorf("Unauthorized; check mcp.servers.%s.key_env, or run %s", c.name, c.loginCommand())
}

// deny keeps the reason why the server is closed to us, which the SDK would bury in text of its own.
func (c *Client) deny(why error) { c.denied.Store(&why) }
