package hook

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"

	"hermes/pkg/internal/file"
	"hermes/pkg/internal/text"
	"hermes/pkg/internal/words"
	"hermes/pkg/memory"
	"hermes/pkg/run"
	"hermes/share"
)

const (
	// Claude Code takes 10,000 characters whole, and Codex 10,000 bytes. The rest is for the frame.
	maxLent = 9_000

	maxFacts       = 3 // for one prompt
	maxFactBytes   = 1000
	maxPromptBytes = 4 << 10
)

// A section is a list below the heading in share/prompts/lend-NAME.md.
type section struct {
	name  string
	items []string
}

// atStart lends memory, the most personal first, since the end may not fit.
func (c *call) atStart() (string, error) {
	facts, err := c.facts()
	byTarget := map[memory.Target][]string{}
	for _, f := range facts {
		if !f.Overflow {
			byTarget[f.Target] = append(byTarget[f.Target], f.Text)
		}
	}
	if c.parent == nil && file.Exists(c.home.Dir) { // a prompt's hook has no time to index
		err = errors.Join(err, run.Detach(c.home, "hermes-search", "--refresh"))
	}
	return c.format("lend-start",
		section{"user", append(byTarget[memory.User], byTarget[memory.Tone]...)},
		section{"project", byTarget[memory.Project]},
		section{"memory", byTarget[memory.General]},
	), err
}

// forPrompt repeats the facts that bear on the prompt, since some may have been learned after the start.
func (c *call) forPrompt(ctx context.Context) (string, error) {
	prompt := text.Head(c.Prompt, maxPromptBytes)
	var (
		facts    []string
		factsErr error
		reading  sync.WaitGroup
	)
	reading.Go(func() { facts, factsErr = c.relatedFacts(prompt) })
	hits, searchErr := c.search(ctx, prompt)
	reading.Wait()
	return c.format("lend-prompt", section{"facts", facts}, section{"hits", hits}), errors.Join(factsErr, searchErr)
}

func (c *call) relatedFacts(prompt string) ([]string, error) {
	facts, err := c.facts()
	var texts []string
	for _, f := range facts {
		texts = append(texts, text.Abridge(f.Text, maxFactBytes))
	}
	return words.Related(prompt, texts, maxFacts), err
}

// facts has the lines that were added to the default soul, as "be brief" is. A soul
// that the user has rewritten is Hermes's own character, and not for another agent.
func (c *call) facts() (facts []memory.Fact, err error) {
	store := memory.Open(c.home, c.parent, c.Cwd)
	all, factsErr := store.Facts()
	soul, soulErr := store.Soul()
	isAmended := strings.Contains(soul, share.Prompt("soul"))
	for _, f := range all {
		if f.Target != memory.Tone || isAmended {
			facts = append(facts, f)
		}
	}
	return facts, errors.Join(factsErr, soulErr)
}

// format puts as many whole items as fit into the named frame. Without any it returns "".
func (c *call) format(frame string, sections ...section) string {
	var b strings.Builder
	left := 0
	for _, s := range sections {
		heading := "\n" + share.Prompt("lend-"+s.name) + "\n"
		for _, item := range s.items {
			// The frame is also how an import knows what was lent, so no item may close it.
			item = strings.NewReplacer("\n", "\n  ", "</hermes-memory", "< /hermes-memory").Replace(c.home.Redact(item))
			if line := heading + "- " + item + "\n"; b.Len()+len(line) <= maxLent {
				b.WriteString(line)
				heading = ""
			} else {
				left++
			}
		}
	}
	if left > 0 {
		b.WriteString("\n" + share.Prompt("lend-more", "count", strconv.Itoa(left)))
	}
	if b.Len() == 0 {
		return ""
	}
	return share.Prompt(frame, "sections", strings.TrimSuffix(b.String(), "\n"))
}
