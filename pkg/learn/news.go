package learn

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/text"
	"hermes/pkg/journal"
)

// newsFile lists the IDs of what was learned while nobody watched.
const newsFile = "var/state/learned"

func tell(h *home.Home, made []*journal.Change) error {
	if len(made) == 0 {
		return nil
	}
	var ids []string
	for _, c := range made {
		ids = append(ids, c.ID)
	}
	return file.AppendLine(h.Path(newsFile), []byte(strings.Join(ids, " ")))
}

// News returns, once, the changes made in the background that still stand and
// the proposals that still wait.
func News(h *home.Home) (changes, proposals []*journal.Change, err error) {
	taken := h.Path(newsFile + ".told") // renamed, so that a reviewer at work begins a new list
	if err := os.Rename(h.Path(newsFile), taken); errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	b, err := file.Read(taken, 64<<20)
	if err != nil {
		return nil, nil, err
	}
	ids, j := strings.Fields(string(b)), journal.New(h, nil)
	old := func(c *journal.Change) bool { return !slices.Contains(ids, c.ID) }
	if changes, err = j.Changes(); err != nil {
		return nil, nil, err
	}
	changes = slices.DeleteFunc(changes, func(c *journal.Change) bool { return old(c) || c.Held != "" || c.UndoneBy != "" })
	proposals, err = j.Pending()
	return changes, slices.DeleteFunc(proposals, old), err
}

// Gist says in a few words what a change is about.
func Gist(c *journal.Change) string {
	if lessons := c.Lessons(); len(lessons) > 0 && !c.Touches("skills") {
		return text.Excerpt(lessons[0], 70)
	}
	return text.Excerpt(c.Reason, 70)
}
