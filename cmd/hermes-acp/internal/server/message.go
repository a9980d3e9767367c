package server

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"

	"hermes/pkg/exit"
	"hermes/pkg/policy"
	"hermes/pkg/prompt"
)

// typedText returns the text of a block that the user wrote. What an editor adds for the model alone is not that.
func typedText(b acp.ContentBlock) (text string, ok bool) {
	if b.Text == nil {
		return "", false
	}
	if a := b.Text.Annotations; a != nil && len(a.Audience) > 0 && !slices.Contains(a.Audience, acp.RoleUser) {
		return "", false
	}
	return b.Text.Text, true
}

// addressOf returns the URI of a block that is a file, a page or a link to one, or "".
func addressOf(b acp.ContentBlock) string {
	switch {
	case b.ResourceLink != nil:
		return b.ResourceLink.Uri
	case b.Resource != nil && b.Resource.Resource.TextResourceContents != nil:
		return b.Resource.Resource.TextResourceContents.Uri
	case b.Resource != nil && b.Resource.Resource.BlobResourceContents != nil:
		return b.Resource.Resource.BlobResourceContents.Uri
	case b.Image != nil && b.Image.Uri != nil:
		return *b.Image.Uri
	}
	return ""
}

// wordsOf returns the user's own words, which are all that Hermes learns from. Editors cut a
// sentence at each file that it mentions, so there the file's name takes its place.
func wordsOf(blocks []acp.ContentBlock) string {
	var words strings.Builder
	inSentence := false
	for i, b := range blocks {
		text, typed := typedText(b)
		next := ""
		if i+1 < len(blocks) {
			next, _ = typedText(blocks[i+1])
		}
		switch uri := addressOf(b); {
		case typed:
			if !inSentence {
				words.WriteString("\n\n")
			}
			words.WriteString(text)
			inSentence = false
		case uri != "" && (strings.HasSuffix(words.String(), " ") || strings.HasPrefix(next, " ")):
			name := path.Base(cmp.Or(localPath(uri), uri))
			words.WriteString("@" + strings.Join(strings.Fields(name), `\ `))
			inSentence = true
		}
	}
	return strings.TrimSpace(words.String())
}

// localPath returns the path in a file: URI, or "".
func localPath(uri string) string {
	rest, isFile := strings.CutPrefix(uri, "file://")
	if !isFile {
		return ""
	}
	if u, err := url.Parse(uri); err == nil {
		return u.Path
	}
	return rest // some editors do not escape a % in it
}

// message returns words with all the other blocks as their data.
func (c *conversation) message(words string, blocks []acp.ContentBlock) (*prompt.Message, error) {
	m := prompt.NewMessage(words)
	for _, b := range blocks {
		if _, typed := typedText(b); typed {
			continue
		}
		if err := c.attach(m, b); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (c *conversation) attach(m *prompt.Message, b acp.ContentBlock) error {
	uri := addressOf(b)
	name := cmp.Or(uri, "attachment")
	if file := localPath(uri); file != "" {
		if c.holdsSecrets(file) {
			return exit.Usage.Errorf("%s holds secrets, and is not sent to a model", file)
		}
		c.session.NoteAttached(file)
		name = file
		if _, lines, isPart := strings.Cut(uri, "#"); isPart {
			name += "#" + lines
		}
	}
	if b.ResourceLink != nil { // the model reads it with a tool, if policy lets it
		m.AddLink(name)
		return nil
	}
	data, err := contentOf(b)
	if err != nil {
		return exit.Usage.Errorf("%s: %w", name, err)
	}
	if err := m.AttachData(c.home, name, data); err != nil { // within messageLimit, only the kind can be wrong
		return exit.Usage.Errorf("%s is neither text nor a PNG, JPEG, GIF, WebP or PDF", name)
	}
	if strings.HasPrefix(uri, "http://") || strings.HasPrefix(uri, "https://") {
		return c.session.NoteUntrusted()
	}
	return nil
}

func (c *conversation) holdsSecrets(file string) bool {
	secrets := policy.FindSecrets(c.home)
	target, _ := filepath.EvalSymlinks(file) // a buffer need not have been saved
	return secrets.Holds(file) || target != "" && secrets.Holds(target)
}

func contentOf(b acp.ContentBlock) ([]byte, error) {
	switch {
	case b.Text != nil:
		return []byte(b.Text.Text), nil
	case b.Image != nil:
		return base64.StdEncoding.DecodeString(b.Image.Data)
	case b.Resource != nil && b.Resource.Resource.TextResourceContents != nil:
		return []byte(b.Resource.Resource.TextResourceContents.Text), nil
	case b.Resource != nil && b.Resource.Resource.BlobResourceContents != nil:
		return base64.StdEncoding.DecodeString(b.Resource.Resource.BlobResourceContents.Blob)
	}
	return nil, errors.New("only text, images and files can be sent")
}
