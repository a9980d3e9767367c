package learn

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/text"
	"hermes/pkg/journal"
	"hermes/pkg/run"
	"hermes/pkg/session"
	"hermes/pkg/skill"
	"hermes/share"
)

// Review learns from the session at path now, whether or not anything in it
// calls for that, and returns the changes and proposals that came of it.
func Review(ctx context.Context, h *home.Home, parent *run.Record, path string) ([]*journal.Change, error) {
	done, err := takeTurn(h)
	if err != nil {
		return nil, err
	}
	defer done()
	s, err := readStory(h, path)
	switch {
	case err != nil:
		return nil, err
	case !s.firsthand():
		return nil, exit.Usage.Errorf("%s is a review, an evaluation or a delegate's work; name a session of your own", s.header.ID)
	case count(s.events, (*session.Event).FromUser) == 0:
		return nil, exit.Usage.Errorf("%s has no turn to learn from; those run with --no-learn or --memory stay out", s.header.ID)
	}
	if count(s.events[s.fresh:], teaches) == 0 {
		s.fresh = 0 // asked for again, so all of it
	}
	return s.review(ctx, h, parent)
}

func teaches(e *session.Event) bool { return e.IsMessage() || e.Type == session.TypeFeedback }

func (s *story) review(ctx context.Context, h *home.Home, parent *run.Record) ([]*journal.Change, error) {
	about := s.header
	about.Model = s.model()
	r, err := newReviewer(ctx, h, parent, run.Review, about, s.untrusted)
	if err != nil {
		return nil, err
	}
	defer r.record.End()
	grounds := &journal.Grounds{Failure: failure(s.events), Passing: map[string]string{}}
	for _, st := range steps(s.events) {
		maps.Copy(grounds.Passing, st.passing())
	}
	if grounds.Guarded, err = r.skills.Guarded(s.header.ID); err != nil {
		return nil, err
	}
	r.memory.Journal.Grounds = grounds
	known, err := r.known()
	if err != nil {
		return nil, err
	}
	used, err := r.skills.UsedIn(s.header.ID)
	if err != nil {
		return nil, err
	}
	transcript := s.transcript(r.room(ctx))
	findings := slices.Concat(skillFindings(used, r.skills.Search(transcript)), s.findings(grounds))
	job := assignment{
		system:   strings.TrimSpace(share.Prompt("learn-review") + "\n\n" + known),
		material: share.Prompt("learn-session", "transcript", transcript, "findings", strings.Join(findings, "\n")),
		tools:    r.allTools(),
		taught:   s.taught(),
	}
	made, err := r.work(ctx, job)
	if err != nil {
		return made, err
	}
	err = session.Annotate(h, s.path, session.Event{Type: session.TypeReviewed, ID: r.header.ID, Time: h.Now().UTC(), Through: s.lines})
	if !slices.ContainsFunc(used, func(st skill.Standing) bool { return st.Failing }) {
		return made, err
	}
	withdrawn, withdrawErr := withdraw(h, parent, r.header.Cwd)
	return append(made, withdrawn...), errors.Join(err, withdrawErr)
}

// skillFindings names the skills to patch before another is created.
func skillFindings(used []skill.Standing, related []skill.Hit) (lines []string) {
	for _, st := range used {
		if st.Failing {
			lines = append(lines, share.Prompt("learn-failing", "skill", st.ID))
		} else {
			lines = append(lines, share.Prompt("learn-used", "skill", st.ID))
		}
	}
	related = slices.DeleteFunc(related, func(h skill.Hit) bool { return h.Place == skill.InBundle })
	if len(used) > 0 || len(related) == 0 {
		return lines
	}
	var list string
	for _, h := range related[:min(len(related), 5)] {
		list += h.Line(120)
	}
	return []string{share.Prompt("learn-related", "skills", list)}
}

// findings point the reviewer at the evidence, the strongest last, where a small model still sees it.
func (s *story) findings(grounds *journal.Grounds) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(grounds.Passing)) {
		lines = append(lines, share.Prompt("learn-passing", "what", grounds.Passing[name]))
	}
	taught := s.taught()
	if d, ok := s.recovery(); grounds.Failure != "" {
		lines = append(lines, share.Prompt("learn-failed", "how", grounds.Failure))
	} else if ok {
		lines = append(lines, share.Prompt("learn-detour", "failed", text.Excerpt(d.failed.input, 200), "worked", text.Excerpt(d.worked.input, 200)))
	} else if taught == "" {
		lines = append(lines, share.Prompt("learn-open"))
	}
	if taught != "" {
		lines = append(lines, share.Prompt("learn-wish", "wish", strconv.Quote(taught)))
	}
	return lines
}

// taught returns the last thing that the user taught, without the protest that led up to it.
func (s *story) taught() string {
	wishes := s.wishes()
	for _, e := range s.events[s.fresh:] {
		if e.Type == session.TypeFeedback && e.Reason == session.Bad && e.Text != "" {
			wishes = append(wishes, e.Text)
		}
	}
	if len(wishes) == 0 {
		return ""
	}
	wish := wishes[len(wishes)-1]
	if protest, rest, ok := strings.Cut(wish, ". "); ok && len(strings.Fields(protest)) <= 4 && corrects(protest+".") {
		wish = rest
	}
	return text.Excerpt(wish, 400)
}

// withdraw archives the learned skills that keep failing.
func withdraw(h *home.Home, parent *run.Record, dir string) (made []*journal.Change, err error) {
	library := skill.Open(h, parent, dir)
	library.Journal.Made = func(c *journal.Change) { made = append(made, c) }
	err = library.Withdraw()
	return made, err
}
