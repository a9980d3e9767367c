package prompt

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/text"
	"hermes/pkg/llm"
	"hermes/pkg/session"
	"hermes/share"
)

const (
	inputLimit      = 8 << 20 // about two million tokens
	attachmentLimit = 20 << 20
	maxAttached     = 48 << 20
)

// ReadInput reads text that the user hands over, whole and with its line ends
// as they are. name is for messages.
func ReadInput(h *home.Home, r io.Reader, name string) (string, error) {
	// Binary data is known by its start, so it is refused without waiting for its end.
	buffered := bufio.NewReader(r)
	_, _ = buffered.Peek(1)
	start, _ := buffered.Peek(buffered.Buffered() &^ 1)
	if text.IsBinary(text.Verbatim(start)) {
		return "", binaryInput(name)
	}
	b, err := file.ReadAll(buffered, name, inputLimit)
	if err != nil {
		return "", exit.Usage.Errorf("%w", err)
	}
	return decodeInput(h, b, name)
}

func decodeInput(h *home.Home, b []byte, name string) (string, error) {
	s := text.Verbatim(b)
	if text.IsBinary(s) {
		return "", binaryInput(name)
	}
	if warning := text.EncodingWarning(name, b); warning != "" {
		h.Warnf("%s", warning)
	}
	return s, nil
}

func binaryInput(name string) error {
	return exit.Usage.Errorf("%s is %s, and the limit is text of up to %d MiB; -a FILE attaches a PNG, JPEG, GIF, WebP or PDF",
		name, text.WhyBinary, inputLimit>>20)
}

// ReadFile is ReadInput for a named file, which may be a pipe.
func ReadFile(h *home.Home, path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", exit.Usage.Errorf("%w", err)
	}
	defer f.Close()
	return ReadInput(h, f, path)
}

// A Message is the user's message in the making.
type Message struct{ llm.Message }

// NewMessage begins a message with the user's own words.
func NewMessage(words string) *Message {
	words = text.Verbatim([]byte(words))
	m := &Message{llm.Message{Role: llm.User, Content: words}}
	if strings.Contains(words, session.DataHeading) { // or a reader would take the rest for data
		m.Typed = words
	}
	return m
}

// Words returns the user's own words, without the data.
func (m *Message) Words() string { return (&session.Event{Message: &m.Message}).Words() }

// Reworded returns a message with m's data and attachments, and other words.
func (m *Message) Reworded(words string) *Message {
	other := NewMessage(words)
	other.Attachments = m.Attachments
	if data := strings.TrimPrefix(m.Content, m.Words()); data != "" {
		other.Typed = other.Content
		other.Content += data
	}
	return other
}

// AddStdin adds piped input, marked as data.
func (m *Message) AddStdin(data string) { m.addData("stdin", data) }

// AddOutput adds what a command of the user's printed, marked as data.
func (m *Message) AddOutput(command, output string) {
	m.addData(fmt.Sprintf("my command %q", command), output)
}

// AddLink adds the address of something that the user points to, marked as data.
func (m *Message) AddLink(address string) { m.addData("a link that I attached", address) }

// addData uses a fence that the data cannot close, so that it stays verbatim.
// Tags would do for large models, but small ones answer by repeating them.
func (m *Message) addData(source, data string) {
	m.Typed = m.Words()
	longest, run := 2, 0
	for i := range len(data) {
		run++
		if data[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	if !strings.HasSuffix(data, "\n") {
		data += "\n"
	}
	fence := strings.Repeat("`", longest+1)
	m.Content += session.DataHeading + source + ":\n" + fence + "\n" + data + fence
}

// AddContext adds text that depends on the request but is not the user's.
func (m *Message) AddContext(s string) {
	m.Context = strings.TrimSpace(m.Context + "\n\n" + s)
}

// Moved returns the context that tells a resumed conversation of its new folder.
func Moved(folder string) string { return share.Prompt("moved", "folder", folder) }

// Schema returns the context that asks for an answer in a given shape.
func Schema(schema []byte) string { return share.Prompt("schema", "schema", string(schema)) }

// Attach adds an image or a PDF for the model to look at, or a text file as data.
func (m *Message) Attach(h *home.Home, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return exit.Usage.Errorf("%w", err)
	}
	defer f.Close()
	b, err := file.ReadAll(f, path, attachmentLimit)
	if err != nil {
		return exit.Usage.Errorf("%w", err)
	}
	return m.AttachData(h, path, b)
}

// AttachData is Attach for content that has been read already, such as an editor's buffer.
func (m *Message) AttachData(h *home.Home, path string, b []byte) error {
	kind := http.DetectContentType(b)
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"}, kind) {
		s, err := decodeInput(h, b, path)
		if err != nil {
			return err
		}
		m.addData(fmt.Sprintf("the file %q", path), s)
	} else {
		m.Attachments = append(m.Attachments, llm.Attachment{Name: filepath.Base(path), MediaType: kind, Data: b})
	}
	size := len(m.Content)
	for _, a := range m.Attachments {
		size += len(a.Data)
	}
	if size > maxAttached {
		return exit.Usage.Errorf("the attachments together pass the limit of %d MiB", maxAttached>>20)
	}
	return nil
}
