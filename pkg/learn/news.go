package learn

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/frontmatter"
	"hermes/pkg/internal/rule"
	"hermes/pkg/internal/text"
	"hermes/pkg/journal"
)

// newsFile lists the IDs of changes made in the background that the user has not been shown.
const newsFile = "var/state/learned"

const maxNews = 1000 // the latest are kept

func addNews(h *home.Home, made []*journal.Change) error {
	if len(made) == 0 {
		return nil
	}
	var ids []string
	for _, c := range made {
		ids = append(ids, c.ID)
	}
	path := h.Path(newsFile)
	if unseen, _ := readIDs(path); len(unseen)+len(ids) > maxNews { // a home that only runs jobs shows no news
		ids = append(unseen, ids...)
		return file.Replace(path, []byte(strings.Join(ids[len(ids)-maxNews:], " ")+"\n"), 0o600)
	}
	return file.AppendLine(path, []byte(strings.Join(ids, " ")))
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
	ids, err := readIDs(taken)
	if err != nil {
		return nil, nil, err
	}
	return activeChanges(h, ids)
}

func readIDs(path string) ([]string, error) {
	b, err := file.Read(path, 64<<20)
	return strings.Fields(string(b)), err
}

// watchNews returns a function that returns the changes added to the news after this call.
// They stay in the news.
func watchNews(h *home.Home) func() ([]*journal.Change, error) {
	before, _ := readIDs(h.Path(newsFile)) // there may be no news
	return func() ([]*journal.Change, error) {
		ids, _ := readIDs(h.Path(newsFile))
		changes, proposals, err := activeChanges(h, without(ids, before))
		return append(changes, proposals...), err
	}
}

// without returns the strings of all that are not in known.
func without(all, known []string) []string {
	isKnown := map[string]bool{}
	for _, s := range known {
		isKnown[s] = true
	}
	return slices.DeleteFunc(all, func(s string) bool { return isKnown[s] })
}

// activeChanges returns the changes among ids that have not been undone, and the proposals that are still pending.
func activeChanges(h *home.Home, ids []string) (changes, proposals []*journal.Change, err error) {
	j := journal.New(h, nil)
	if len(ids) == 0 {
		return nil, nil, nil
	}
	old := func(c *journal.Change) bool { return !slices.Contains(ids, c.ID) }
	if changes, err = j.Select(journal.Query{IDs: ids, Abridged: true}); err != nil {
		return nil, nil, err
	}
	changes = slices.DeleteFunc(changes, func(c *journal.Change) bool { return c.Held != "" || c.UndoneBy != "" })
	proposals, err = j.Pending()
	return changes, slices.DeleteFunc(proposals, old), err
}

// Gist says in a few words what a change is about: a skill by its name, and anything else by the line added.
func Gist(c *journal.Change) string {
	for _, e := range slices.Concat(c.Files, c.Rejected) {
		if dir, name := path.Split(e.Path); name == "SKILL.md" && e.After != nil && !strings.HasPrefix(dir, "skills/.") {
			return "the skill " + path.Base(dir)
		}
		if doc, _ := frontmatter.Split(string(e.After.Bytes())); path.Dir(e.Path) == rule.Dir && doc.Body != "" {
			return "a rule: " + text.Excerpt(doc.Body, 62)
		}
	}
	if lessons := c.Lessons(); len(lessons) > 0 && !c.Touches("skills") {
		return text.Excerpt(lessons[0], 70)
	}
	return text.Excerpt(c.Reason, 70)
}
