package server

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"

	"hermes/pkg/session"
)

const pageSize = 50

// A logFile's cursor sorts by when it was last written, so that a new session does not shift the pages.
type logFile struct {
	path, cursor string
	written      time.Time
}

// ListSessions returns the user's own conversations, those from a terminal included, the latest first.
func (s *server) ListSessions(_ context.Context, req acp.ListSessionsRequest) (acp.ListSessionsResponse, error) {
	page := acp.ListSessionsResponse{Sessions: []acp.SessionInfo{}}
	logs, err := s.logs()
	if err != nil {
		return page, requestError(s.home, err)
	}
	var last string
	for _, log := range logs {
		if req.Cursor != nil && *req.Cursor != "" && log.cursor >= *req.Cursor {
			continue
		}
		header, err := session.Header(s.home, log.path)
		if err != nil {
			s.home.Warnf("a session is not listed: %v", err)
			continue
		}
		if header.Source != session.SourceCLI || !filepath.IsAbs(header.Cwd) || req.Cwd != nil && !sameFolder(header.Cwd, *req.Cwd) {
			continue
		}
		if len(page.Sessions) == pageSize {
			page.NextCursor = &last
			break
		}
		last = log.cursor
		page.Sessions = append(page.Sessions, acp.SessionInfo{
			SessionId: acp.SessionId(session.IDOf(log.path)), Cwd: header.Cwd,
			Title: s.title(header, log.path), UpdatedAt: new(log.written.Format(time.RFC3339)),
		})
	}
	return page, nil
}

func (s *server) logs() (logs []logFile, err error) {
	paths, err := session.List(s.home)
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			written := info.ModTime().UTC()
			logs = append(logs, logFile{path, written.Format("20060102150405.000000000 ") + session.IDOf(path), written})
		}
	}
	slices.SortFunc(logs, func(a, b logFile) int { return strings.Compare(b.cursor, a.cursor) })
	return logs, err
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// title returns a session's name, or else the start of the user's first words.
func (s *server) title(header session.Event, path string) *string {
	if header.Title != "" {
		return &header.Title
	}
	for e, err := range session.Events(s.home, path) {
		if err == nil && e.FromUser() && e.Words() != "" {
			return new(titleOf(e.Words()))
		}
	}
	return nil
}
