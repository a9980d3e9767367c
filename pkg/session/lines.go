package session

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"strings"

	"hermes/pkg/internal/text"
)

// maxLine leaves room for the largest input and attachments, escaped. It binds writers and readers alike.
const maxLine = 128 << 20

var errLongLine = errors.New("the line is too long")

// A lineReader reads the lines of a log. It measures a long line before
// it loads it, so one that is over the limit takes no memory.
type lineReader struct {
	log    io.ReaderAt
	r      *bufio.Reader
	offset int64 // of the next line
}

func newLineReader(log io.ReaderAt) *lineReader {
	var start [2]byte
	n, _ := log.ReadAt(start[:], 0)
	if text.IsUTF16(start[:n]) { // an editor saved it so
		all, _ := io.ReadAll(io.NewSectionReader(log, 0, maxLine))
		log = strings.NewReader(text.Verbatim(all))
	}
	return &lineReader{log: log, r: bufio.NewReaderSize(io.NewSectionReader(log, 0, math.MaxInt64), 8<<10)}
}

// skip passes over n lines, or as many as there are. It only counts line ends, so that
// a search hit deep in a long log is read several times sooner than by next.
func (l *lineReader) skip(n int) {
	if n <= 0 {
		return
	}
	buffer := make([]byte, 64<<10)
	for n > 0 {
		size, _ := l.log.ReadAt(buffer, l.offset) // next meets the same error, and reports it
		if size == 0 {
			break
		}
		rest := buffer[:size]
		if ends := bytes.Count(rest, []byte("\n")); ends < n {
			n -= ends
			l.offset += int64(size)
			continue
		}
		for ; n > 0; n-- {
			_, rest, _ = bytes.Cut(rest, []byte("\n"))
		}
		l.offset += int64(size - len(rest))
	}
	l.r.Reset(io.NewSectionReader(l.log, l.offset, math.MaxInt64-l.offset))
}

// next returns a line with its end, which is good until the next call. After
// errLongLine the caller can go on. After the last line the error is io.EOF.
func (l *lineReader) next() ([]byte, error) {
	start := l.offset
	line, err := l.r.ReadSlice('\n')
	l.offset += int64(len(line))
	for errors.Is(err, bufio.ErrBufferFull) {
		line, err = l.r.ReadSlice('\n')
		l.offset += int64(len(line))
	}
	size := l.offset - start
	switch {
	case size == 0, err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case size > maxLine:
		return nil, errLongLine
	case size == int64(len(line)):
		return line, nil
	}
	line = make([]byte, size)
	_, err = l.log.ReadAt(line, start)
	return line, err
}
