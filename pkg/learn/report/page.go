package report

import (
	"bytes"
	_ "embed"
	"errors"
	"html/template"
	"strings"
	"time"

	"hermes/pkg/home"
	"hermes/pkg/internal/text"
	"hermes/pkg/journal"
	"hermes/pkg/learn"
	"hermes/pkg/memory"
	"hermes/pkg/run"
	"hermes/pkg/session"
)

//go:embed page.html
var pageTemplate string

const (
	maxChanges  = 200    // in the timeline, and among the proposals
	maxDiffSize = 20_000 // bytes
)

type page struct {
	*Report
	Now       time.Time
	Known     []knownFile
	Proposals []*journal.Change
	Timeline  []*journal.Change
	HasMore   bool // than the timeline shows
}

type knownFile struct {
	*memory.File
	Quotes map[string]string // the words on which a change rests, by its ID
}

// HTML returns the report, with all that is known and the changes since its first day, as one page that loads nothing.
func (r *Report) HTML(h *home.Home, caller *run.Record) ([]byte, error) {
	p := &page{Report: r, Now: h.Now()}
	if err := errors.Join(p.addKnown(h, caller), p.addDiffs(journal.New(h, caller))); err != nil {
		return nil, err
	}
	if len(p.Proposals) > 0 { // which may be a stranger's text
		if err := caller.MarkUntrusted(); err != nil {
			return nil, err
		}
	}
	t, err := template.New("page").Funcs(template.FuncMap{
		"text":    h.Redact, // before escaping, which would disguise a secret
		"diff":    func(c *journal.Change) []diffLine { return diffLines(h.Redact(c.Diff())) },
		"date":    func(t time.Time) string { return t.Local().Format(time.DateOnly) },
		"count":   text.Count,
		"daily":   r.dailyChart,
		"perRun":  runsChart,
		"dollars": dollars,
	}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, p)
	return bytes.ToValidUTF8(out.Bytes(), []byte("\uFFFD")), err
}

func (p *page) addKnown(h *home.Home, caller *run.Record) error {
	store := memory.Open(h, caller, h.Dir)
	files, err := store.Everything()
	quotes, seen := map[string]string{}, map[string]bool{"": true}
	for _, f := range files {
		if len(f.Entries) == 0 {
			continue
		}
		err = errors.Join(err, store.Trace(f))
		p.Known = append(p.Known, knownFile{f, quotes})
		for _, e := range f.Entries {
			if !seen[e.Session] {
				seen[e.Session] = true
				addQuotes(h, caller, e.Session, quotes)
			}
		}
	}
	return err
}

// addQuotes finds none in a session that has been deleted.
func addQuotes(h *home.Home, caller *run.Record, id string, quotes map[string]string) {
	path, err := session.Find(h, id)
	if err != nil {
		return
	}
	decisions, _ := learn.Decisions(h, caller, []string{path}, 0)
	for _, d := range decisions {
		if d.Change != "" {
			quotes[d.Change] = d.Quote
		}
	}
}

func (p *page) addDiffs(j *journal.Journal) error {
	for c, err := range j.Newest(journal.Query{}) {
		if err != nil {
			return err
		}
		if c.Time.Before(p.Since) {
			break
		}
		if len(p.Timeline) == maxChanges {
			p.HasMore = true
			break
		}
		p.Timeline = append(p.Timeline, c)
	}
	proposals, err := j.Pending()
	p.Proposals = proposals[:min(len(proposals), maxChanges)]
	return err
}

type diffLine struct{ Class, Text string }

func diffLines(diff string) (lines []diffLine) {
	for line := range strings.Lines(text.Abridge(diff, maxDiffSize)) {
		class := map[byte]string{'+': "added", '-': "removed", '@': "place"}[line[0]]
		if strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "--- ") {
			class = "place"
		}
		lines = append(lines, diffLine{class, strings.TrimRight(line, "\r\n")})
	}
	return lines
}
