package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hermes/pkg/home"
	"hermes/pkg/llm/provider"
	"hermes/pkg/search"
)

type quality struct {
	Data  string `arg:"" type:"existingdir" help:"A folder of LoCoMo conversations, one JSON file each."`
	URL   string `help:"The base URL of an embeddings server, for a row with embeddings."`
	Model string `default:"default" help:"Its model."`
	Keep  string `type:"path" help:"Keep the homes, with their embeddings, in this folder."`
}

// A score sums the measures over questions.
type score struct{ questions, recall5, recall10, hit1 float64 }

func (s *score) add(q question, found []string) {
	recall := func(k int) (share float64) {
		for _, id := range q.Evidence {
			if slices.Contains(found[:min(k, len(found))], id) {
				share += 1 / float64(len(q.Evidence))
			}
		}
		return share
	}
	s.questions++
	s.recall5 += recall(5)
	s.recall10 += recall(10)
	if len(found) > 0 {
		top, _, _ := strings.Cut(found[0], ":")
		if slices.ContainsFunc(q.Evidence, func(id string) bool { return strings.HasPrefix(id, top+":") }) {
			s.hit1++
		}
	}
}

// A system is a row of the table.
type system struct {
	name    string
	without search.Signal
	embed   bool
	score
}

func (b *quality) Run() error {
	systems := []*system{{name: "hermes-search, BM25 alone", without: ^search.Signal(0)}}
	for _, step := range []struct {
		name   string
		signal search.Signal
	}{
		{"who spoke", search.Speakers}, {"neighbouring messages", search.Neighbours}, {"the whole session's match", search.Topic},
		{"word order", search.Proximity}, {"dates in the question (the default)", search.Dates},
	} {
		systems = append(systems, &system{name: "+ " + step.name, without: systems[len(systems)-1].without &^ step.signal})
	}
	if b.URL != "" {
		systems = append(systems, &system{name: "+ embeddings", embed: true})
	}
	baseline := &system{name: "FTS5: porter, OR, no stop words"}

	scratch, err := os.MkdirTemp("", "hermes-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	paths, _ := filepath.Glob(filepath.Join(b.Data, "*.json"))
	if len(paths) == 0 {
		return fmt.Errorf("%s holds no JSON files", b.Data)
	}
	for _, path := range paths {
		c, err := readConversation(path)
		if err != nil {
			return err
		}
		if err := scoreFTS5(c, &baseline.score); err != nil {
			return err
		}
		if err := b.scoreHermes(c, home.At(filepath.Join(cmp.Or(b.Keep, scratch), filepath.Base(path))), systems); err != nil {
			return err
		}
	}
	fmt.Printf("LoCoMo: %d conversations, %.0f questions of categories 1 to 4\n\n", len(paths), baseline.questions)
	header("System", "Evidence recall@5", "Evidence recall@10", "Session hit@1")
	for _, s := range append([]*system{baseline}, systems...) {
		mean := func(sum float64) string { return fmt.Sprintf("%.3f", sum/s.questions) }
		row(s.name, mean(s.recall5), mean(s.recall10), mean(s.hit1))
	}
	return nil
}

func (b *quality) scoreHermes(c *conversation, h *home.Home, systems []*system) error {
	h.Warn = func(message string) { log.Print(message) }
	ids, err := c.save(h)
	if err != nil {
		return err
	}
	for _, sys := range systems {
		s := &search.Searcher{Home: h}
		if sys.embed {
			h.Settings.Providers = map[string]home.Provider{"bench": {BaseURL: b.URL}}
			h.Settings.Search.Embeddings = "bench/" + b.Model
			if s.Embedder, err = provider.Open(h, h.Settings.Search.Embeddings); err != nil {
				return err
			}
			if _, _, err := s.Reindex(context.Background()); err != nil {
				return err
			}
		}
		for _, q := range c.questions {
			hits, err := s.Search(context.Background(), search.Request{Query: q.Question, Limit: 10, Without: sys.without})
			if err != nil {
				return err
			}
			var found []string
			for _, hit := range hits {
				found = append(found, ids[fmt.Sprint(hit.Path, ":", hit.Line)])
			}
			sys.add(q, found)
		}
	}
	return nil
}

func scoreFTS5(c *conversation, s *score) error {
	var script strings.Builder
	script.WriteString("create virtual table t using fts5(text, id unindexed, tokenize='porter unicode61');\n")
	for _, m := range c.sessions {
		for _, t := range m.turns {
			fmt.Fprintf(&script, "insert into t values(%s, %s);\n", sqlString(t.Text), sqlString(t.ID))
		}
	}
	for _, q := range c.questions {
		fmt.Fprintf(&script, "select '=' || ifnull(group_concat(id, ' '), '') from (select id from t where t match %s order by rank limit 10);\n", sqlString(anyOf(q.Question)))
	}
	out, err := sqlite(":memory:", script.String())
	if err != nil {
		return err
	}
	for i, found := range strings.Split(out, "=")[1:] {
		s.add(c.questions[i], strings.Fields(found))
	}
	return nil
}

var (
	word      = regexp.MustCompile(`[\pL\pN]+`)
	stopWords = strings.Fields(`the to a and of i it is in that you for we this on with was be not have what did do about
		after an any are as at been before both by can could does during from had has he her him his how if into its many
		might much my or our s she so some t than their them there they were when where which while who why will would`)
)

// anyOf turns a question into a fair query for FTS5.
func anyOf(question string) string {
	all := word.FindAllString(strings.ToLower(question), -1)
	kept := slices.DeleteFunc(slices.Clone(all), func(w string) bool { return slices.Contains(stopWords, w) })
	if len(kept) == 0 {
		kept = all
	}
	return `"` + strings.Join(kept, `" OR "`) + `"`
}
