package server

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/coder/acp-go-sdk"
	"golang.org/x/sync/errgroup"
)

const maxSessions = 256

// NewSession begins a conversation in the editor's folder.
func (s *server) NewSession(ctx context.Context, req acp.NewSessionRequest) (acp.NewSessionResponse, error) {
	c, err := s.open(ctx, "", req.Cwd, req.McpServers)
	if err != nil {
		return acp.NewSessionResponse{}, err
	}
	c.offerCommandsSoon()
	return acp.NewSessionResponse{SessionId: c.view.id, Modes: c.options.modes(), ConfigOptions: c.options.list()}, nil
}

// LoadSession goes on with a logged conversation, and first shows it to the editor.
func (s *server) LoadSession(ctx context.Context, req acp.LoadSessionRequest) (acp.LoadSessionResponse, error) {
	c, err := s.reopen(ctx, req.SessionId, req.Cwd, req.McpServers)
	if err != nil {
		return acp.LoadSessionResponse{}, err
	}
	if err := c.alone(ctx, c.replay); err != nil {
		return acp.LoadSessionResponse{}, requestError(c.home, errors.Join(err, s.end(req.SessionId)))
	}
	c.offerCommandsSoon()
	return acp.LoadSessionResponse{Modes: c.options.modes(), ConfigOptions: c.options.list()}, nil
}

// ResumeSession is LoadSession for an editor that still shows the conversation.
func (s *server) ResumeSession(ctx context.Context, req acp.ResumeSessionRequest) (acp.ResumeSessionResponse, error) {
	c, err := s.reopen(ctx, req.SessionId, req.Cwd, req.McpServers)
	if err != nil {
		return acp.ResumeSessionResponse{}, err
	}
	c.offerCommandsSoon()
	return acp.ResumeSessionResponse{Modes: c.options.modes(), ConfigOptions: c.options.list()}, nil
}

// CloseSession stops the session's work, and lets learning begin.
func (s *server) CloseSession(_ context.Context, req acp.CloseSessionRequest) (acp.CloseSessionResponse, error) {
	if _, err := s.find(req.SessionId); err != nil {
		return acp.CloseSessionResponse{}, err
	}
	return acp.CloseSessionResponse{}, requestError(s.home, s.end(req.SessionId))
}

// reopen first ends the session if it is open here, since the folder and the servers may have changed.
func (s *server) reopen(ctx context.Context, id acp.SessionId, dir string, servers []acp.McpServer) (*conversation, error) {
	if id == "" {
		return nil, invalid("the request has no sessionId")
	}
	if err := s.end(id); err != nil {
		s.home.Warnf("%v", err)
	}
	return s.open(ctx, id, dir, servers)
}

// open begins a conversation if id is empty.
func (s *server) open(ctx context.Context, id acp.SessionId, dir string, servers []acp.McpServer) (*conversation, error) {
	s.mu.Lock()
	editor, open := s.editor, len(s.sessions)
	s.mu.Unlock()
	if !filepath.IsAbs(dir) {
		return nil, invalid("cwd must be an absolute path, not %q", dir)
	}
	if open >= maxSessions {
		return nil, invalid("%d sessions are open, which is the limit; close some, or start the agent again", open)
	}
	spec := s.spec
	spec.Dir, spec.Resume = filepath.Clean(dir), string(id)
	c := newConversation(s.home, spec, newView(s.conn, editor, id))
	if err := c.open(ctx, servers); err != nil {
		return nil, requestError(c.home, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sessions[c.view.id] = c
	return c, nil
}

func (s *server) find(id acp.SessionId) (*conversation, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.sessions[id]; c != nil {
		return c, nil
	}
	return nil, acp.NewRequestError(codeNotFound, fmt.Sprintf("the session %q is not open; load it, or begin a new one", id), nil)
}

// end does nothing for a session that is not open.
func (s *server) end(id acp.SessionId) error {
	s.mu.Lock()
	c := s.sessions[id]
	delete(s.sessions, id)
	s.mu.Unlock()
	if c == nil {
		return nil
	}
	return c.end()
}

// endAll ends the sessions side by side, since an editor that quits does not wait long.
func (s *server) endAll() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var all errgroup.Group
	for _, c := range s.sessions {
		all.Go(c.end)
	}
	return all.Wait()
}
