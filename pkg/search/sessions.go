package search

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/text"
	"hermes/pkg/session"
)

// A Session is a conversation, prepared for display.
type Session struct {
	ID       string    `json:"session"`
	Path     string    `json:"path"`
	Time     time.Time `json:"time"`
	Updated  time.Time `json:"updated"` // the time of the last message
	Source   string    `json:"source"`
	Origin   string    `json:"origin,omitempty"` // the agent that it was imported from
	Folder   string    `json:"cwd,omitempty"`
	Title    string    `json:"title,omitempty"`
	Snippet  string    `json:"snippet"` // the first request
	Count    int       `json:"messages"`
	Messages []Message `json:"-"`

	untrusted bool
}

// A Message is one step of a conversation. Each tool call is a separate Message.
type Message struct {
	Line int       `json:"line"`
	Time time.Time `json:"time"`
	Role string    `json:"role"`
	Name string    `json:"name,omitempty"`
	Call bool      `json:"call,omitempty"`
	Text string    `json:"text"`
}

func (s *Searcher) load(path string) (*Session, error) {
	c := &Session{ID: session.IDOf(path), Path: path, Source: session.SourceImport}
	for e, err := range session.Events(s.Home, path) {
		if err != nil {
			return nil, err
		}
		c.Time = cmp.Or(c.Time, e.Time)
		c.Updated = cmp.Or(c.Updated, c.Time)
		switch {
		case e.Type == session.TypeSession:
			c.Source = originOf(&e).Source
			c.Origin = e.Origin
			c.Folder = e.Cwd
			c.Title = cmp.Or(e.Title, e.Job)
		case e.Type == session.TypeUntrusted:
			c.untrusted = true
		case e.IsMessage():
			c.add(&e)
		}
	}
	return c, nil
}

func (c *Session) add(e *session.Event) {
	c.Count++
	c.Updated = cmp.Or(e.Time, c.Updated)
	if c.Snippet == "" && e.FromUser() {
		c.Snippet = text.Excerpt(cmp.Or(strings.TrimSpace(e.Words()), e.Content), 100)
	}
	if e.Content != "" || len(e.ToolCalls) == 0 {
		c.Messages = append(c.Messages, Message{e.Line, c.Updated, e.Role, e.Name, false, e.Content})
	}
	for _, call := range e.ToolCalls {
		c.Messages = append(c.Messages, Message{e.Line, c.Updated, e.Role, call.Name, true, string(call.Arguments)})
	}
}

// markUntrusted marks the calling run as untrusted if c is, because the caller is
// about to see text from c.
func (s *Searcher) markUntrusted(c *Session) error {
	if !c.untrusted {
		return nil
	}
	return s.Caller.MarkUntrusted()
}

// List returns up to limit sessions, or all if that is 0, the newest first and
// without their messages. It needs no index.
func (s *Searcher) List(given Filter, limit int) ([]*Session, error) {
	f, err := s.compile(given)
	if err != nil {
		return nil, err
	}
	paths, err := session.List(s.Home)
	if err != nil {
		return nil, err
	}
	var sessions []*Session
	for len(paths) > 0 && (limit == 0 || len(sessions) < limit) {
		var month []string
		month, paths = s.nextMonth(paths, f)
		for _, path := range month {
			c, err := s.load(path)
			if err != nil {
				s.warnSkipped(err)
				continue
			}
			if c.Updated.Unix() < f.since {
				continue
			}
			if err := s.markUntrusted(c); err != nil {
				return nil, err
			}
			c.Messages = nil
			sessions = append(sessions, c)
			if len(sessions) == limit {
				break
			}
		}
	}
	return sessions, nil
}

// nextMonth takes the logs of one folder from paths, and returns those whose
// headers pass the filter, newest first. It sorts by the time in the header,
// because imported ids may not sort by time.
func (s *Searcher) nextMonth(paths []string, f *filter) (month, rest []string) {
	began := map[string]time.Time{}
	for dir := filepath.Dir(paths[0]); len(paths) > 0 && filepath.Dir(paths[0]) == dir; paths = paths[1:] {
		header, err := session.Header(s.Home, paths[0])
		if err != nil {
			s.warnSkipped(err)
			continue
		}
		if f.allowsOrigin(originOf(&header)) && header.Time.Unix() < f.until && !s.isCallerLog(paths[0]) {
			month = append(month, paths[0])
			began[paths[0]] = header.Time
		}
	}
	slices.SortStableFunc(month, func(a, b string) int { return began[b].Compare(began[a]) })
	return month, paths
}

// Show returns the session that ref names, by id, name or path. If ref ends in
// :LINE, it has only the message there and radius others on each side.
func (s *Searcher) Show(ref string, radius int) (*Session, error) {
	line := 0
	if i := strings.LastIndexByte(ref, ':'); i > 0 {
		if n, err := strconv.Atoi(ref[i+1:]); err == nil && n > 0 {
			ref, line = ref[:i], n
		}
	}
	path, err := s.find(ref)
	if err != nil {
		return nil, err
	}
	c, err := s.load(path)
	if err != nil {
		return nil, err
	}
	if line > 0 && len(c.Messages) > 0 {
		at, _ := slices.BinarySearchFunc(c.Messages, line, func(m Message, line int) int { return m.Line - line })
		at = min(at, len(c.Messages)-1)
		radius = min(radius, len(c.Messages))
		c.Messages = c.Messages[max(0, at-radius):min(len(c.Messages), at+radius+1)]
	}
	return c, s.markUntrusted(c)
}

// find returns the path of the log that ref names. It also accepts a path, so that
// hits can be piped back in.
func (s *Searcher) find(ref string) (string, error) {
	if filepath.Ext(ref) != ".jsonl" {
		return session.Find(s.Home, ref)
	}
	path, err := session.Find(s.Home, session.IDOf(ref))
	given, _ := filepath.Abs(ref)
	if err == nil && file.Resolve(given) != file.Resolve(path) && s.Home.Path(ref) != path {
		return "", exit.Usage.Errorf("%s is not one of this home's logs", ref)
	}
	return path, err
}
