package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/llm"
	"hermes/pkg/session"
)

const (
	messagesPerSession = 20
	vocabulary         = 100_000
	commonest          = 24 // ranks that go to English stop words
	history            = 2 * 365 * 24 * time.Hour
)

var corpusEnd = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// wordOfRank returns the made-up word of the given rank in frequency.
func wordOfRank(rank int) string {
	if rank < commonest {
		return stopWords[rank]
	}
	const consonants, vowels = "bdfgklmnprtvz", "aiou"
	var w []byte
	for n := rank; n > 0; n /= len(consonants) * len(vowels) {
		w = append(w, consonants[n%len(consonants)], vowels[n/len(consonants)%len(vowels)])
	}
	return string(w) + "k"
}

// A generator writes sessions whose words follow Zipf's law.
type generator struct {
	*rand.Rand
	zipf *rand.Zipf
}

func newGenerator(seed uint64) generator {
	r := rand.New(rand.NewPCG(seed, 0))
	return generator{r, rand.NewZipf(r, 1.05, 2, vocabulary)}
}

func (g generator) text() string {
	var b strings.Builder
	for range 5 + int(g.ExpFloat64()*30) {
		b.WriteString(wordOfRank(int(g.zipf.Uint64())))
		switch g.IntN(40) {
		case 0:
			b.WriteString("_") // some identifiers and paths, as agents' logs have
		case 1, 2:
			b.WriteString(". ")
		case 3, 4:
			b.WriteString(", ")
		default:
			b.WriteString(" ")
		}
	}
	return b.String()
}

// session writes a log, and returns its id and the SQL that adds the same messages.
func (g generator) session(h *home.Home, t time.Time) (id, sql string, err error) {
	id = fmt.Sprintf("%s-%06x", t.Format("20060102-150405"), g.IntN(1<<24))
	var events []session.Event
	for i := range messagesPerSession {
		text := g.text()
		events = append(events, message(t, []string{llm.User, llm.Assistant, llm.ToolRole, llm.Assistant}[i%4], "", text))
		sql += fmt.Sprintf("insert into t values('%s', '%s', %d);\n", text, id, t.Unix())
	}
	return id, sql, writeLog(h, id, t, events)
}

// corpus returns the home in dir, and the path of its messages as SQL. It generates them the first time.
func corpus(dir string, sessions int) (h *home.Home, sqlPath string, err error) {
	h, sqlPath = home.At(filepath.Join(dir, "home")), filepath.Join(dir, "messages.sql")
	if _, err := os.Stat(sqlPath); err == nil {
		return h, sqlPath, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, "", err
	}
	return h, sqlPath, generate(h, sqlPath, sessions)
}

// generate fills a home, and last of all writes the SQL for FTS5 to sqlPath.
func generate(h *home.Home, sqlPath string, sessions int) error {
	f, err := os.Create(sqlPath + ".part")
	if err != nil {
		return err
	}
	defer f.Close()
	w, g := bufio.NewWriter(f), newGenerator(1)
	fmt.Fprintln(w, "create virtual table t using fts5(text, session unindexed, time unindexed, tokenize='porter unicode61'); begin;")
	for i := range sessions {
		_, sql, err := g.session(h, corpusEnd.Add(-history/time.Duration(sessions)*time.Duration(sessions-i)).Truncate(time.Second))
		if err != nil {
			return err
		}
		fmt.Fprint(w, sql)
	}
	fmt.Fprintln(w, "commit;")
	return errors.Join(w.Flush(), os.Rename(f.Name(), sqlPath))
}
