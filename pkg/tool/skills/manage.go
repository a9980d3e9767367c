package skills

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"hermes/pkg/agent"
	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/child"
	"hermes/pkg/journal"
	"hermes/pkg/run"
	"hermes/pkg/skill"
	"hermes/pkg/tool/internal/held"
)

// A call has the Python original's parameters too, which published skills mention.
type call struct {
	Action, Name, Category, Description, Content, Source, Reason string

	Old         string  `json:"old_string"`
	New         *string `json:"new_string"`
	All         bool    `json:"replace_all"`
	Path        string  `json:"file_path"`
	FileContent string  `json:"file_content"`
}

// Manage returns the skill_manage tool for the run r. It tells blocked of each install that is refused.
func Manage(h *home.Home, r *run.Record, library *skill.Library, blocked func()) agent.Tool {
	return agent.NewTool("skill_manage", func(ctx context.Context, c call) (string, error) {
		library.Refresh()
		if c.Action == "install" && library.Journal.Grounds != nil {
			return "", errors.New("a review cannot install skills")
		}
		if c.Action == "install" { // hermes-skill asks the user, by way of the run's channel
			out, remark, err := child.Run(r.Command(ctx, h, "hermes-skill", "install", "--", cmp.Or(c.Source, c.Name, c.Content)), "")
			if exit.Of(err) == exit.Refused {
				h.Warnf("%s", strings.TrimPrefix(err.Error(), "hermes-skill: "))
				blocked()
			}
			return strings.TrimSpace(out + "\n" + remark), err
		}
		change, err := c.apply(library)
		if result, ok := held.Result(library.Journal, err); ok {
			return result, nil
		} else if err != nil {
			return "", err
		}
		if change == nil {
			return "Nothing changed.", nil
		}
		return "Done: " + c.Action + " " + c.Name + ".", nil
	})
}

func (c call) apply(library *skill.Library) (*journal.Change, error) {
	content := cmp.Or(c.FileContent, c.Content)
	if c.Action == "create" {
		name := strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(c.Name))
		return library.Create(c.Reason, skill.Draft{Name: name, Category: c.Category, Description: c.Description, Content: content})
	}
	s, err := library.Find(c.Name)
	switch {
	case err != nil:
		return nil, err
	case c.Action == "patch" && c.New == nil:
		return nil, errors.New("patch needs old_string and new_string")
	case c.Action == "patch":
		return library.Patch(c.Reason, s, c.Path, c.Old, *c.New, c.All)
	case c.Action == "write_file" && c.Path == "":
		return nil, errors.New("write_file needs file_path")
	case c.Action == "edit", c.Action == "write_file":
		return library.Write(c.Reason, s, c.Path, content)
	case c.Action == "remove_file":
		return library.RemoveFile(c.Reason, s, c.Path)
	case c.Action == "delete" && c.Path == "":
		return library.Delete(c.Reason, s)
	case c.Action == "delete":
		return library.RemoveFile(c.Reason, s, c.Path)
	}
	return nil, fmt.Errorf("%q is not an action", c.Action)
}
