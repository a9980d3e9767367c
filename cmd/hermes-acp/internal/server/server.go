// Package server is the agent's side of the Agent Client Protocol, version 1.
// Each of its sessions is a conversation of package runner.
package server

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"

	"github.com/coder/acp-go-sdk"

	"hermes/pkg/home"
	"hermes/pkg/run"
)

// A server answers one editor. The SDK calls its methods concurrently.
type server struct {
	home    *home.Home // for finding logs and for warnings; each session loads its own
	spec    run.Spec
	version string
	conn    *acp.AgentSideConnection

	mu       sync.Mutex
	editor   acp.ClientCapabilities
	sessions map[acp.SessionId]*conversation
}

// Serve answers the requests on in until that or ctx ends, and then ends the sessions. Each begins from spec.
func Serve(ctx context.Context, h *home.Home, spec run.Spec, version string, in io.Reader, out io.Writer) error {
	s := &server{home: h, spec: spec, version: version, sessions: map[acp.SessionId]*conversation{}}
	t := newTransport(out)
	s.conn = acp.NewAgentSideConnection(s, t, t)
	s.conn.SetLogger(slog.New(slog.DiscardHandler)) // it would quote messages, and the secrets in them
	err := t.serve(ctx, in)
	return errors.Join(err, s.endAll())
}

// Initialize answers with version 1 whatever the editor asks for, as the protocol wants.
func (s *server) Initialize(_ context.Context, req acp.InitializeRequest) (acp.InitializeResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.editor = req.ClientCapabilities
	methods := []acp.AuthMethod{}
	if s.editor.Auth.Terminal {
		methods = append(methods, acp.AuthMethod{Terminal: &acp.AuthMethodTerminalInline{
			Type: "terminal", Id: "login", Name: "Choose a model and sign in", Args: []string{"--login"},
		}})
	}
	return acp.InitializeResponse{
		ProtocolVersion: acp.ProtocolVersionNumber,
		AgentInfo:       &acp.Implementation{Name: "hermes", Title: new("Hermes"), Version: s.version},
		AuthMethods:     methods,
		AgentCapabilities: acp.AgentCapabilities{
			LoadSession:        true,
			PromptCapabilities: acp.PromptCapabilities{Image: true, EmbeddedContext: true},
			McpCapabilities:    acp.McpCapabilities{Http: true},
			SessionCapabilities: acp.SessionCapabilities{
				List: &acp.SessionListCapabilities{}, Resume: &acp.SessionResumeCapabilities{}, Close: &acp.SessionCloseCapabilities{},
			},
		},
	}, nil
}

// Authenticate has no method to offer: signing in needs a terminal.
func (s *server) Authenticate(context.Context, acp.AuthenticateRequest) (acp.AuthenticateResponse, error) {
	return acp.AuthenticateResponse{}, invalid("to sign in, run hermes-config login in a terminal")
}

// Logout is not offered: all commands share the login.
func (s *server) Logout(context.Context, acp.LogoutRequest) (acp.LogoutResponse, error) {
	return acp.LogoutResponse{}, acp.NewMethodNotFound(acp.AgentMethodLogout)
}

// DeleteSession is not offered: lessons cite the log, and tidying an editor's list should not cost them their source.
func (s *server) DeleteSession(context.Context, acp.DeleteSessionRequest) (acp.DeleteSessionResponse, error) {
	return acp.DeleteSessionResponse{}, acp.NewMethodNotFound(acp.AgentMethodSessionDelete)
}
