package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/session"
)

type speed struct {
	Dir      string `arg:"" type:"path" help:"Where the generated corpus is kept between runs."`
	Sessions int    `default:"10000" help:"Sessions, of 20 messages each."`
	Runs     int    `default:"15" help:"Runs of each query; the median counts."`
	Command  string `default:"bin/hermes-search" type:"existingfile" help:"The command to measure."`
	Reuse    bool   `help:"Keep the indexes of the last run, and leave out the rebuild."`

	home *home.Home
	db   string
}

// A cost is what a whole process took.
type cost struct {
	wall, cpu time.Duration
	kilobytes int
}

func (c cost) String() string {
	return fmt.Sprintf("%.1f | %.1f | %.0f", c.wall.Seconds()*1000, c.cpu.Seconds()*1000, float64(c.kilobytes)/1024)
}

// measure runs a command in a home. With peak set that is under GNU time, because a
// child's own figure for memory is never less than its parent's.
func measure(h *home.Home, stdin string, peak bool, args ...string) (cost, error) {
	if peak {
		args = append([]string{"time", "-f", "%M"}, args...)
	}
	var stderr bytes.Buffer
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = append(os.Environ(), h.Environ()...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stderr = &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w: %s", cmd, err, &stderr)
	}
	c := cost{wall: time.Since(start), cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
	if stderr.Len() > 0 {
		var err error
		if c.kilobytes, err = strconv.Atoi(strings.TrimSpace(stderr.String())); err != nil {
			return cost{}, fmt.Errorf("%s warned, so it may not have done its work: %s", cmd, &stderr)
		}
	}
	return c, nil
}

func median(costs []cost) cost {
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.cpu, b.cpu) })
	c := costs[len(costs)/2]
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	c.wall = costs[len(costs)/2].wall
	for _, other := range costs {
		c.kilobytes = max(c.kilobytes, other.kilobytes)
	}
	return c
}

// compare prints a row. It runs the two commands that next gives in turn, so
// that any other load falls on both, and the last time for their memory.
func (b *speed) compare(name string, runs int, next func() (ours, theirs []string, err error)) error {
	var costs [2][]cost
	for run := range runs {
		ours, theirs, err := next()
		if err != nil {
			return err
		}
		for i, args := range [][]string{append([]string{b.Command}, ours...), append([]string{"sqlite3", b.db}, theirs...)} {
			c, err := measure(b.home, "", run == runs-1, args...)
			if err != nil {
				return err
			}
			costs[i] = append(costs[i], c)
		}
	}
	ours, theirs := median(costs[0]), median(costs[1])
	row(name, ours, theirs, fmt.Sprintf("%.2f", float64(theirs.wall)/float64(ours.wall)))
	return nil
}

func selectHits(match, condition string) string {
	return fmt.Sprintf("select session, snippet(t, 0, '', '', '…', 40) from t where t match %s %s order by rank limit 10;",
		sqlString(match), condition)
}

func (b *speed) Run() error {
	dir := filepath.Join(b.Dir, strconv.Itoa(b.Sessions))
	h, sql, err := corpus(dir, b.Sessions)
	if err != nil {
		return err
	}
	b.home = h
	b.db = filepath.Join(dir, "fts5.db")
	fmt.Printf("%d messages in %d sessions; whole processes, ten hits, median of %d\n\n",
		b.Sessions*messagesPerSession, b.Sessions, b.Runs)
	header("Task", "ms", "CPU ms", "MB", "FTS5 ms", "FTS5 CPU ms", "FTS5 MB", "Times faster")
	if !b.Reuse {
		if err := b.compare("full rebuild", 1, func() ([]string, []string, error) {
			return []string{"--reindex"}, []string{".read " + strconv.Quote(sql)}, os.RemoveAll(b.db)
		}); err != nil {
			return err
		}
	}
	if err := b.queries(); err != nil {
		return err
	}
	if err := b.additions(); err != nil {
		return err
	}
	fmt.Printf("\nOn disk: logs %d MB, index %d MB; FTS5, which holds the text too, %d MB\n",
		megabytes(b.home.Path("sessions")), megabytes(b.home.Path("var", "index")), megabytes(b.db))
	return nil
}

func commonQuestion() string {
	return fmt.Sprintf("what did we do about the %s %s in %s and the %s %s?",
		wordOfRank(30), wordOfRank(60), wordOfRank(150), wordOfRank(700), wordOfRank(4000))
}

func (b *speed) queries() error {
	common, rare := wordOfRank(commonest), wordOfRank(20_000)
	phrase, plainPhrase := strconv.Quote(common+" "+wordOfRank(40)), strconv.Quote("the "+common)
	month := corpusEnd.AddDate(0, -1, 0)
	for _, q := range []struct {
		name, match, condition string
		args                   []string
	}{
		{"question", anyOf(commonQuestion()), "", []string{commonQuestion()}},
		{"common word", common, "", []string{common}},
		{"commoner word", wordOfRank(6), "", []string{wordOfRank(6)}},
		{"commonest word", "the", "", []string{"the"}},
		{"rare word", rare, "", []string{rare}},
		{"phrase", phrase, "", []string{phrase}},
		{"phrase with a stop word", plainPhrase, "", []string{plainPhrase}},
		{"prefix", rare[:4] + "*", "", []string{rare[:4] + "*"}},
		{
			"question, last month only", anyOf(commonQuestion()), fmt.Sprint("and time >= ", month.Unix()),
			[]string{commonQuestion(), "--since", month.Format(time.RFC3339)},
		},
	} {
		count, err := sqlite(b.db, fmt.Sprintf("select count(*) from t where t match %s %s;", sqlString(q.match), q.condition))
		if err != nil {
			return err
		}
		name := fmt.Sprintf("%s (%s matches)", q.name, strings.TrimSpace(count))
		sql := selectHits(q.match, q.condition)
		if err := b.compare(name, b.Runs, func() ([]string, []string, error) { return q.args, []string{sql}, nil }); err != nil {
			return err
		}
	}
	return nil
}

// additions times the search after each new session, then takes them out again.
func (b *speed) additions() error {
	g, rare := newGenerator(2), wordOfRank(20_000)
	var added []string
	t := corpusEnd.Add(-time.Second)
	err := b.compare("new session, then rare word", b.Runs, func() ([]string, []string, error) {
		id, sql, err := g.session(b.home, t)
		added = append(added, id)
		return []string{rare}, []string{"begin;" + sql + "commit;" + selectHits(rare, "")}, err
	})
	for _, id := range added {
		err = errors.Join(err, os.Remove(session.Path(b.home, id, t)))
	}
	_, sqlErr := sqlite(b.db, fmt.Sprintf("delete from t where rowid > %d;", b.Sessions*messagesPerSession))
	return errors.Join(err, sqlErr)
}

func megabytes(path string) (size int64) {
	_ = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	})
	return size >> 20
}
