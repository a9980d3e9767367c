package search

import (
	"math"
	"path/filepath"
	"slices"
	"strings"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/llm"
	"hermes/pkg/search/internal/store"
	"hermes/pkg/search/internal/when"
	"hermes/pkg/session"
)

// The kinds of file that are searched.
const (
	Sessions = "sessions"
	Memory   = "memory" // in a filter, it includes Notes
	Notes    = "notes"
	Skills   = "skills"
)

// A Filter narrows a search, in the user's words. Empty fields allow everything.
// Sources, Roles and Folder are properties of sessions, so they allow nothing else.
type Filter struct {
	In           []string
	Since, Until string // both inclusive
	Sources      []string
	Roles        []string
	Folder       string // where the session began, or a folder above that
}

// A filter is a Filter that has been validated and parsed.
type filter struct {
	kinds, sources, roles []string
	since, until          int64    // Unix seconds; until is exclusive
	folders               []string // as given, and with links followed
	noReviews             bool     // reviews repeat other sessions, so an agent must ask for them
	onlySpeech            bool     // of sessions, only what the user and an agent said to each other
}

func (s *Searcher) compile(given Filter) (*filter, error) {
	f := &filter{since: math.MinInt64, until: math.MaxInt64, sources: given.Sources, roles: given.Roles}
	f.noReviews = s.Caller != nil && len(f.sources) == 0
	var err error
	if f.kinds, err = kinds(given.In); err != nil {
		return nil, err
	}
	if err := oneOf("source", f.sources, session.SourceCLI, session.SourceCron, session.SourceDelegate,
		session.SourceLearn, session.SourceRelay, session.SourceImport, session.SourceEach); err != nil {
		return nil, err
	}
	if err := oneOf("role", f.roles, llm.User, llm.Assistant, llm.ToolRole); err != nil {
		return nil, err
	}
	if given.Folder != "" {
		dir, err := filepath.Abs(home.Expand(given.Folder))
		if err != nil {
			return nil, err
		}
		f.folders = []string{dir, file.Resolve(dir)}
	}
	ofSessions := len(f.sources)+len(f.roles)+len(f.folders) > 0
	f.kinds = slices.DeleteFunc(f.kinds, func(kind string) bool {
		return ofSessions && kind != Sessions || !s.Caller.MayRead() && (kind == Memory || kind == Notes)
	})

	now := s.Home.Now().Local()
	if given.Since != "" {
		span, err := when.Parse(given.Since, now)
		if err != nil {
			return nil, err
		}
		f.since = span.Start.Unix()
	}
	if given.Until != "" {
		span, err := when.Parse(given.Until, now)
		if err != nil {
			return nil, err
		}
		f.until = span.End.Unix()
	}
	if f.since >= f.until {
		return nil, exit.Usage.Errorf("no time is both since %s and until %s", given.Since, given.Until)
	}
	return f, nil
}

func kinds(names []string) (kinds []string, _ error) {
	if len(names) == 0 {
		names = []string{"all"}
	}
	for _, name := range names {
		switch name {
		case "all":
			kinds = append(kinds, Sessions, Memory, Notes, Skills)
		case Memory, "memories":
			kinds = append(kinds, Memory, Notes)
		case Sessions, Notes, Skills:
			kinds = append(kinds, name)
		case "session", "note", "skill":
			kinds = append(kinds, name+"s")
		default:
			return nil, oneOf("place to search", []string{name}, Sessions, Memory, Notes, Skills, "all")
		}
	}
	return kinds, nil
}

func oneOf(what string, given []string, known ...string) error {
	for _, name := range given {
		if !slices.Contains(known, name) {
			return exit.Usage.Errorf("%q is not a %s; choose from %s", name, what, strings.Join(known, ", "))
		}
	}
	return nil
}

func (f *filter) allowsOrigin(o store.Origin) bool {
	within := func(dir string) bool { return strings.HasPrefix(o.Folder+"/", strings.TrimSuffix(dir, "/")+"/") }
	return slices.Contains(f.kinds, o.Kind) &&
		(!f.onlySpeech || o.Kind != Sessions || o.Job == "" && (o.Source == session.SourceCLI || o.Source == session.SourceImport)) &&
		(!f.noReviews || o.Source != session.SourceLearn) &&
		(len(f.sources) == 0 && o.Source != session.SourceEach || slices.Contains(f.sources, o.Source)) &&
		(len(f.folders) == 0 || slices.ContainsFunc(f.folders, within))
}

func (f *filter) allowsTime(unix int64) bool { return f.since <= unix && unix < f.until }

func (f *filter) allowsRow(row store.Row) bool {
	t := textType(row.TextType)
	return f.allowsTime(int64(row.Time)) && (len(f.roles) == 0 || slices.Contains(f.roles, t.role())) && (!f.onlySpeech || !t.isMachine())
}

// isCallerLog reports whether path is the log of the session that is asking.
func (s *Searcher) isCallerLog(path string) bool {
	return s.Caller != nil && s.Caller.Session != "" && session.IDOf(path) == s.Caller.Session
}
