package session

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/text"
)

// Decode reads one line of a log.
func Decode(line []byte) (Event, error) {
	var e Event
	err := json.Unmarshal(bytes.TrimPrefix(line, []byte("\uFEFF")), &e)
	if _, odd := errors.AsType[*json.UnmarshalTypeError](err); odd && e.Type != "" && (!e.IsMessage() || e.Content != "") {
		err = nil // another program gave a field of ours a meaning of its own
	}
	if err == nil && e.Type == "" {
		err = errors.New("no type")
	}
	if e.Message != nil {
		e.Role = strings.ToLower(e.Role)
	}
	return e, err
}

// Events yields the events of the log at path. A damaged or over-long line costs that line
// and a warning. An error ends the sequence.
func Events(h *home.Home, path string) iter.Seq2[Event, error] { return EventsFrom(h, path, 1) }

// EventsFrom is Events from the given line on. It does not decode those before.
func EventsFrom(h *home.Home, path string, first int) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		f, err := os.Open(path)
		if err != nil {
			yield(Event{}, err)
			return
		}
		defer f.Close()
		lines := newLineReader(f)
		lines.skip(first - 1)
		for n := max(first, 1); ; n++ {
			offset := lines.offset
			line, err := lines.next()
			switch {
			case errors.Is(err, io.EOF):
				return
			case errors.Is(err, errLongLine):
				h.Warnf("%s:%d: skipped a line that is longer than the limit of %d MiB", path, n, maxLine>>20)
				continue
			case err != nil:
				yield(Event{}, fmt.Errorf("%s:%d: %w", path, n, err))
				return
			}
			e, err := Decode(line)
			e.Line, e.Offset = n, offset
			switch {
			case len(bytes.TrimSpace(line)) == 0:
			case err != nil:
				h.Warnf("%s:%d: skipped a damaged line%s", path, n, cause(line, err))
			case e.Type == TypeSession && e.V > Version:
				yield(Event{}, exit.Usage.Errorf("%s:%d: the log is of version %d; a newer Hermes is needed", path, n, e.V))
				return
			case !yield(e, nil):
				return
			}
		}
	}
}

// cause explains the mistakes of programs that write logs. A torn line needs no explaining.
func cause(line []byte, err error) string {
	if bytes.Contains(line, []byte("\"\x00")) {
		return ": it is " + text.WhyBinary
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Sprintf(": %s cannot be a JSON %s", cmp.Or(strings.ToLower(wrong.Field[strings.LastIndex(wrong.Field, ".")+1:]), "it"), wrong.Value)
	}
	if _, ok := errors.AsType[*time.ParseError](err); ok {
		return ": the time must be like 2027-01-04T09:15:00Z, with its zone"
	}
	return ""
}

// Read returns all events of the log at path.
func Read(h *home.Home, path string) ([]Event, error) {
	var events []Event
	for e, err := range Events(h, path) {
		if err != nil {
			return nil, err
		}
		events = append(events, e)
	}
	return events, nil
}

// Header returns the first event of the log at path if it is a header, and
// otherwise makes one up from the file's name.
func Header(h *home.Home, path string) (Event, error) {
	for e, err := range Events(h, path) {
		if err != nil || e.Type == TypeSession {
			return e, err
		}
		return Event{Type: TypeSession, ID: IDOf(path), Time: e.Time}, nil
	}
	return Event{Type: TypeSession, ID: IDOf(path)}, nil
}
