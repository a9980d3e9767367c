package peer

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/peer/internal/transcript"
	"hermes/pkg/session"
)

const idTime = "20060102-150405"

// headerFor gives a conversation the same id at every import, wherever its log has moved.
func headerFor(h *home.Home, agent string, t *transcript.Transcript) session.Event {
	id := fmt.Sprintf("%s-%.3x", t.Began.Format(idTime), sha256.Sum256([]byte(agent+" "+t.ID)))
	return session.Event{
		Type: session.TypeSession, V: session.Version, ID: id, Time: t.Began,
		Source: session.SourceImport, Cwd: h.Redact(t.Cwd), Origin: agent, OriginID: t.ID,
	}
}

func logPath(h *home.Home, id string) string {
	began, _ := time.Parse(idTime, id[:min(len(id), len(idTime))]) // no log is found for another id
	return session.Path(h, id, began)
}

// A messageKey stands for a message. It leaves out the text, which changes with the secrets that are known.
type messageKey struct {
	nanoseconds int64
	role        string
}

// A sessionCopy is the session that a conversation is imported into.
type sessionCopy struct {
	home  *home.Home
	path  string
	isNew bool

	unmatched      map[messageKey]int // how many such messages the log has that the source has not yet shown
	untrustedInput bool
	log            *session.Log // nil until something is added
	newest         time.Time
}

// openCopy reads the session with the given header, and creates it if need be.
func openCopy(h *home.Home, header session.Event) (*sessionCopy, error) {
	c := &sessionCopy{home: h, path: logPath(h, header.ID), isNew: true, unmatched: map[messageKey]int{}}
	for e, err := range session.Events(h, c.path) {
		if errors.Is(err, fs.ErrNotExist) {
			break
		} else if err != nil {
			return nil, err
		}
		c.isNew = false
		switch {
		case e.IsMessage():
			c.unmatched[messageKey{e.Time.UnixNano(), e.Role}]++
			c.saw(e.Time)
		case e.Type == session.TypeUntrusted && e.Reason != session.Fetched:
			c.untrustedInput = true
		}
	}
	if !c.isNew {
		return c, nil
	}
	// From its first word on, the other agent had read things that the user did not write.
	first, headerErr := header.Encode()
	mark, markErr := (&session.Event{Type: session.TypeUntrusted, Time: header.Time, Reason: session.Fetched}).Encode()
	if err := errors.Join(headerErr, markErr); err != nil {
		return nil, err
	}
	return c, file.Replace(c.path, append(first, mark...), 0o600)
}

func (c *sessionCopy) saw(t time.Time) {
	if t.After(c.newest) {
		c.newest = t
	}
}

// has reports whether the log has the source's next message. It must be asked once about each.
func (c *sessionCopy) has(e session.Event) bool {
	key := messageKey{e.Time.UnixNano(), e.Role}
	if c.unmatched[key] == 0 {
		return false
	}
	c.unmatched[key]--
	return true
}

// append adds a message. If a script sent the prompts, they may be strangers' text too, and the log says so first.
func (c *sessionCopy) append(e session.Event, scripted bool) (err error) {
	if c.log == nil {
		if c.log, err = session.Open(c.home, c.path); err != nil {
			return err
		}
	}
	if scripted && !c.untrustedInput {
		if err := c.log.Append(session.Event{Type: session.TypeUntrusted, Time: e.Time}); err != nil {
			return err
		}
		c.untrustedInput = true
	}
	c.saw(e.Time)
	return c.log.Append(e)
}

// close dates the log by its last message, so that whatever looks for recent sessions need not open it.
func (c *sessionCopy) close() error {
	if c.log == nil {
		return nil
	}
	return errors.Join(os.Chtimes(c.path, time.Time{}, c.newest), c.log.Close())
}
