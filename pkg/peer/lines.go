package peer

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"

	"hermes/pkg/internal/text"
)

// These two limits bound the memory of an import.
const (
	maxLine   = 12 << 20
	maxWindow = 16 << 20 // of a compressed log; zstd -19 needs half of it
)

var errLongLine = errors.New("the line is too long")

// A lineReader reads one log after another through the same buffer.
type lineReader struct{ buffer *bufio.Reader }

// read yields the lines of a log with their ends, each good until the next. The bytes of
// the file also go to counter. Any error but errLongLine ends the sequence.
func (l *lineReader) read(path string, counter io.Writer) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		f, err := os.Open(path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer f.Close()
		r := io.TeeReader(f, counter)
		if strings.HasSuffix(path, compressed) {
			decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
			if err != nil {
				yield(nil, err)
				return
			}
			defer decoder.Close()
			r = decoder
		}
		if l.buffer == nil {
			l.buffer = bufio.NewReaderSize(nil, maxLine)
		}
		l.buffer.Reset(text.Stream(r))
		for {
			line, err := l.next()
			if errors.Is(err, io.EOF) || !yield(line, err) || err != nil && !errors.Is(err, errLongLine) {
				return
			}
		}
	}
}

func (l *lineReader) next() ([]byte, error) {
	line, err := l.buffer.ReadSlice('\n')
	isLong := errors.Is(err, bufio.ErrBufferFull)
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = l.buffer.ReadSlice('\n')
	}
	if errors.Is(err, io.EOF) && len(line) > 0 {
		err = nil
	}
	if err == nil && isLong {
		return nil, errLongLine
	}
	if !utf8.Valid(line) {
		line = []byte(text.Verbatim(line))
	}
	return bytes.TrimPrefix(line, []byte("\uFEFF")), err
}
