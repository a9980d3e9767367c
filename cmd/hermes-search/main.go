// Hermes-search finds what was said in past sessions, and written in memories and skills.
package main

import (
	"os"
	"runtime/debug"
	"strings"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/progress"
	"hermes/pkg/exit"
	"hermes/pkg/llm/provider"
	"hermes/pkg/search"
)

const description = `Find what was said in past sessions, and written in memories and skills.

Ask a plain question, or use "exact phrases", OR, -word and prefix*. Put -- before a query that begins with a dash. Exits 0 on a hit, 1 on none, 2 on an error.

  hermes-search that bug we fixed last tuesday
  hermes-search --since yesterday --role user '"connection refused"' -docker
  hermes-search --show 3fa9c2:14`

type grammar struct {
	cli.Globals
	Query []string `arg:"" optional:"" help:"What to look for; - reads it from stdin."`

	In     []string `placeholder:"WHAT" help:"Search only sessions, memory, notes or skills."`
	Since  string   `placeholder:"DATE" help:"From this day on: 2027-01-05, yesterday, 'last tuesday', 12h."`
	Until  string   `placeholder:"DATE" help:"Up to and including this day."`
	Source []string `placeholder:"SOURCE" help:"Only cli, cron, delegate, learn, relay or import sessions."`
	Role   []string `placeholder:"ROLE" help:"Only user, assistant or tool messages."`
	Folder string   `placeholder:"DIR" aliases:"cwd,dir" help:"Only sessions begun in or below this folder."`

	Limit    int  `short:"n" default:"10" placeholder:"N" help:"Print at most N results (10); 0 is all."`
	Sessions bool `help:"Print only the best hit of each session."`
	Files    bool `short:"l" help:"Print only the paths of the files."`
	Context  *int `short:"C" placeholder:"N" help:"Show N messages on each side of a hit, or of --show's line."`
	Keywords bool `help:"Rank by keywords alone, even with an embeddings model."`

	Summarize bool   `xor:"action" help:"Have a model answer from the hits, citing them."`
	List      bool   `xor:"action" help:"List sessions, the newest first."`
	Show      string `xor:"action" placeholder:"ID[:LINE]" help:"Print a session, or the part round a line."`
	Markdown  bool   `help:"With --show, print markdown."`
	Forget    string `xor:"action" placeholder:"ID" help:"Delete a session, its saved output and its index entries."`
	Reindex   bool   `xor:"action" help:"Build the index anew. It keeps itself fresh without this."`
	Refresh   bool   `xor:"action" help:"Only bring the index up to date."`
	Related   bool   `xor:"action" help:"Print at once the few notes and messages that bear on a request."`
	Except    string `placeholder:"ID" help:"With --related, leave out this session."`
}

// A search ends before garbage collection matters, and a rebuild is fastest when
// it collects only as often as the memory limit requires.
const (
	gcPercent   = 400
	memoryLimit = 240 << 20
)

func main() {
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(memoryLimit)
	keepExclusions(os.Args[1:])
	cli.Main("hermes-search", description, &grammar{})
}

// keepExclusions hides a -word that follows another word from the flag parser.
func keepExclusions(args []string) {
	afterWord := false
	for i, arg := range args {
		rest, dashed := strings.CutPrefix(arg, "-")
		shortFlags := strings.Trim(rest, "lqvnC0123456789") == "" // as in -ln5
		if dashed && afterWord && len(rest) > 2 && rest[0] != '-' && !shortFlags {
			args[i] = " " + arg
		}
		afterWord = afterWord || !dashed
	}
}

// ExitCode follows grep, where 1 only ever means that nothing matched.
func (*grammar) ExitCode(err error) exit.Code {
	if err == errNoMatch { //nolint:errorlint // a failure that wraps this code is an error
		return errNoMatch
	}
	return exit.Usage
}

const errNoMatch = exit.Failed

func (g *grammar) Run(app *cli.App) error {
	if err := g.check(); err != nil {
		return err
	}
	bar := progress.New(app)
	defer bar.Clear()
	s := &search.Searcher{Home: app.Home, Caller: app.Parent, Progress: bar.Set}
	switch {
	case g.List:
		return g.list(app, s)
	case g.Show != "":
		return g.show(app, s)
	case g.Forget != "":
		return g.forget(app, s)
	case g.Refresh:
		return s.Refresh(app.Context())
	}
	if name := app.Home.Settings.Search.Embeddings; name != "" && !g.Keywords && !g.Related {
		if model, err := provider.Open(app.Home, name); err != nil {
			app.Warnf("ranked by keywords alone: %v", err)
		} else {
			s.Embedder = model
		}
	}
	if g.Reindex {
		return g.reindex(app, s)
	}
	return g.search(app, s)
}

func (g *grammar) check() error {
	needsQuery := !g.List && !g.Reindex && !g.Refresh && g.Show == "" && g.Forget == ""
	switch {
	case needsQuery && strings.TrimSpace(strings.Join(g.Query, "")) == "":
		return exit.Usage.Errorf("say what to look for, or use --list; see hermes-search --help")
	case !needsQuery && len(g.Query) > 0:
		return exit.Usage.Errorf("--list, --show, --forget, --refresh and --reindex take no query, but got %q", g.Query[0])
	case g.Limit < 0 || g.contextOr(0) < 0:
		return exit.Usage.Errorf("--limit and --context cannot be negative")
	case g.Except != "" && !g.Related:
		return exit.Usage.Errorf("--except goes with --related")
	case g.Related && (len(g.In)+len(g.Source)+len(g.Role) > 0 || g.Since+g.Until+g.Folder != ""):
		return exit.Usage.Errorf("--related takes no filters")
	case g.Markdown && (g.Show == "" || g.JSON):
		return exit.Usage.Errorf("--markdown goes with --show, and not with --json")
	}
	return nil
}

func (g *grammar) filter() search.Filter {
	return search.Filter{In: g.In, Since: g.Since, Until: g.Until, Sources: g.Source, Roles: g.Role, Folder: g.Folder}
}

// contextOr returns --context, or otherwise if it was not given.
func (g *grammar) contextOr(otherwise int) int {
	if g.Context != nil {
		return *g.Context
	}
	return otherwise
}

func (g *grammar) forget(app *cli.App, s *search.Searcher) error {
	id, err := s.Forget(g.Forget)
	if err != nil {
		return err
	}
	if g.JSON {
		app.PrintJSON(map[string]string{"session": id})
	}
	app.Noticef("forgot session %s", id)
	return nil
}

func (g *grammar) reindex(app *cli.App, s *search.Searcher) error {
	files, passages, err := s.Reindex(app.Context())
	if err != nil {
		return err
	}
	if g.JSON {
		app.PrintJSON(map[string]int{"files": files, "passages": passages})
	}
	app.Noticef("indexed %d passages in %d files", passages, files)
	return nil
}
