package peer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"hermes/pkg/internal/file"
	"hermes/pkg/llm"
	"hermes/pkg/peer/internal/transcript"
	"hermes/pkg/session"
)

var errDeleted = errors.New("the user has deleted the session")

// A logImport is the reading of one source.
type logImport struct {
	*importer
	src        source
	transcript *transcript.Transcript
	old, now   stamp
	copy       *sessionCopy // nil until the first message
	hasPrompt  bool

	damaged, firstDamaged int // lines that the last import had not reached
}

// importLog reads all of a source, since an agent may have rewritten it, and adds the messages that are new.
func (im *importer) importLog(ctx context.Context, src source) error {
	l := &logImport{
		importer: im, src: src, transcript: transcript.New(im.Agent),
		old: im.stamps.of(src), now: stamp{Size: src.size, Modified: src.modified},
	}
	err := l.readLines(ctx)
	if l.copy != nil {
		err = errors.Join(err, l.copy.close())
	}
	switch {
	case errors.Is(err, errDeleted):
		im.Deleted++
	case errors.Is(err, fs.ErrNotExist) && !file.Exists(src.path): // the agent has just archived or compressed it
		return nil
	case err != nil:
		return err
	case l.copy == nil && !l.transcript.Delegated:
		im.home.Warnf("%s: found no conversation; %s", src.path, l.whyEmpty())
	case l.damaged > 0:
		im.home.Warnf("%s:%d: skipped a line that is not JSON (%d in all)", src.path, l.firstDamaged, l.damaged)
	case l.copy != nil && !l.hasPrompt:
		im.home.Warnf("%s: found only the agent's side; your prompts may be in a format of %s that Hermes does not know", src.path, l.Agent)
	}
	im.stamps.set(src, l.now)
	return nil
}

func (l *logImport) whyEmpty() string {
	switch {
	case l.damaged > 0:
		return fmt.Sprintf("line %d is not JSON, and a log has one object a line", l.firstDamaged)
	case l.transcript.ID != "" && l.transcript.Began.IsZero():
		return "its times are not like 2027-01-04T09:15:00Z"
	}
	return fmt.Sprintf("it is empty, or not in a format of %s that Hermes knows", l.Agent)
}

func (l *logImport) readLines(ctx context.Context) error {
	for line, err := range l.lines.read(l.src.path, &l.progress) {
		l.now.Lines++
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, errLongLine) && l.isNewLine():
			l.home.Warnf("%s:%d: skipped a line that is longer than the limit of %d MiB", l.src.path, l.now.Lines, maxLine>>20)
		case errors.Is(err, errLongLine):
		case err != nil && strings.HasSuffix(l.src.path, compressed) && !errors.Is(err, fs.ErrPermission):
			return fmt.Errorf("cannot decompress it (%w); it may be damaged, or have a window of over %d MiB; try zstd -d", err, maxWindow>>20)
		case err != nil:
			return err
		default:
			if err := l.readLine(line); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *logImport) isNewLine() bool { return l.now.Lines > l.old.Lines }

func (l *logImport) readLine(line []byte) error {
	if len(bytes.TrimSpace(line)) == 0 {
		return nil
	}
	events, err := l.transcript.Read(line)
	switch {
	case err != nil && !bytes.HasSuffix(line, []byte("\n")): // it is still being written
		l.now.Lines--
	case err != nil && l.isNewLine():
		if l.damaged == 0 {
			l.firstDamaged = l.now.Lines
		}
		l.damaged++
	case l.transcript.ID == "" || l.transcript.Began.IsZero() || l.transcript.Delegated:
		return nil
	}
	for _, e := range events {
		if err := l.add(e); err != nil {
			return err
		}
	}
	return nil
}

func (l *logImport) add(e session.Event) error {
	if l.copy == nil {
		if err := l.openCopy(); err != nil {
			return err
		}
	}
	l.hasPrompt = l.hasPrompt || e.Role == llm.User
	if e.Time.After(l.now.Newest) {
		l.now.Newest = e.Time
	}
	// If the copy lacks a message that the last import read, the user has taken it out.
	wasRead := !l.isNewLine() && !e.Time.After(l.old.Newest)
	if l.copy.has(e) || wasRead {
		return nil
	}
	e.Cwd = l.home.Redact(e.Cwd)
	if clean(l.home, e.Message) {
		l.Shortened++
	}
	if err := l.copy.append(e, l.transcript.Scripted); err != nil {
		return err
	}
	l.Messages++
	return nil
}

func (l *logImport) openCopy() (err error) {
	header := headerFor(l.home, l.Agent, l.transcript)
	l.now.Session = header.ID
	exists := file.Exists(logPath(l.home, header.ID))
	if !exists && l.register.has(header.ID) && !l.Again {
		return errDeleted
	}
	if l.copy, err = openCopy(l.home, header); err != nil {
		return err
	}
	if l.copy.isNew {
		l.Sessions++
	}
	if l.copy.isNew || l.old.Session != header.ID {
		l.old = stamp{}
	}
	// Only now that the log exists: after a kill in between, it would count as deleted.
	return l.register.add(header.ID)
}
