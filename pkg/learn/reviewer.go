package learn

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"hermes/pkg/agent"
	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/text"
	"hermes/pkg/journal"
	"hermes/pkg/llm"
	"hermes/pkg/llm/provider"
	"hermes/pkg/memory"
	"hermes/pkg/run"
	"hermes/pkg/session"
	"hermes/pkg/skill"
	memorytool "hermes/pkg/tool/memory"
	"hermes/pkg/tool/skills"
	"hermes/share"
)

const (
	mostMaterial = 60_000 // bytes in one request, however large the window
	mostDeclined = 10     // lessons named in the prompt; the journal refuses them all
)

// A reviewer is the agent's loop with nothing but the knowledge tools.
type reviewer struct {
	home   *home.Home
	header session.Event // of its own log
	record *run.Record
	model  *provider.Model
	memory *memory.Store
	skills *skill.Library
}

// newReviewer prepares one that works in the name of author on the session in
// about, of which only Cwd need be set. The caller ends its record.
func newReviewer(ctx context.Context, h *home.Home, parent *run.Record, author run.Author, about session.Event, untrusted bool) (*reviewer, error) {
	if !parent.MayWrite() {
		return nil, exit.Refused.Errorf("this run may not change what Hermes knows")
	}
	now, set := h.Now().UTC(), h.Settings
	r := &reviewer{home: h, header: session.Event{
		Type: session.TypeSession, V: session.Version, ID: session.NewID(now), Time: now,
		Source: session.SourceLearn, Parent: about.ID, Job: about.Job, Cwd: cmp.Or(about.Cwd, h.Dir),
	}}
	var err error
	if r.model, err = openModel(ctx, h, about.Model); err != nil {
		return nil, err
	}
	r.header.Model = r.model.Name()
	// Changes and charges name the session that gave rise to them.
	r.record, err = run.Start(h, parent, run.Record{
		Session: cmp.Or(about.ID, r.header.ID), Source: session.SourceLearn, Job: about.Job, Author: author,
		Budget: run.Budget{Tokens: set.Limits.Tokens, Cost: set.Limits.Cost},
	})
	if err != nil {
		return nil, err
	}
	if untrusted {
		if err := r.record.MarkUntrusted(); err != nil {
			r.record.End()
			return nil, err
		}
	}
	r.memory, r.skills = memory.Open(h, r.record, r.header.Cwd), skill.Open(h, r.record, r.header.Cwd)
	r.skills.Journal = r.memory.Journal
	r.memory.Journal.Grounds = &journal.Grounds{}
	return r, nil
}

// openModel prefers the session's own model to the default: what the user kept
// on a local one should not go to another unless the settings say so.
func openModel(ctx context.Context, h *home.Home, used string) (*provider.Model, error) {
	model, err := provider.Open(h, cmp.Or(h.Settings.Side.Review, h.Settings.Side.Default, used))
	if err != nil {
		return nil, err
	}
	return model, model.Ready(ctx)
}

// room returns how many bytes of material a request can take.
func (r *reviewer) room(ctx context.Context) int {
	window, _ := r.model.Window(ctx, 0)
	return min(mostMaterial, window*llm.BytesPerToken/3)
}

func (r *reviewer) memoryTool() agent.Tool { return memorytool.New(r.memory) }

func (r *reviewer) allTools() []agent.Tool {
	return []agent.Tool{r.memoryTool(), skills.List(r.skills), skills.View(r.skills, func(*skill.Skill) {}), skills.Manage(r.home, r.record, r.skills, func() {})}
}

// known returns the part of a system prompt that says what is known already, and what the user does not want known.
func (r *reviewer) known() (string, error) {
	sections, err := r.memory.Prompt()
	if err != nil {
		return "", err
	}
	var parts []string
	if _, err := os.Stat(r.home.Path(r.memory.SoulPath())); err == nil {
		soul, err := r.memory.Soul()
		if err != nil {
			return "", err
		}
		parts = append(parts, share.Prompt("learn-soul", "soul", soul))
	}
	for _, s := range sections {
		parts = append(parts, s.Text)
	}
	declined, err := r.declined()
	return strings.Join(append(parts, declined), "\n\n"), err
}

func (r *reviewer) declined() (string, error) {
	changes, err := r.memory.Journal.Changes()
	var lessons []string
	for _, c := range slices.Backward(changes) {
		if c.Declined() && len(lessons) < mostDeclined && len(c.Lessons()) > 0 {
			lessons = append(lessons, "- "+text.Excerpt(strings.Join(c.Lessons(), " "), 200))
		}
	}
	if lessons == nil {
		return "", err
	}
	return share.Prompt("learn-declined", "lessons", strings.Join(lessons, "\n")), err
}

// An assignment is what a reviewer is asked to do.
type assignment struct {
	system, material string
	tools            []agent.Tool

	taught string // by the user, and not to be passed over in silence
}

// work puts an assignment to the model, and returns the changes and proposals
// that it made, even with an error.
func (r *reviewer) work(ctx context.Context, job assignment) (made []*journal.Change, err error) {
	h := r.home
	log, err := session.Open(h, session.Path(h, r.header.ID, r.header.Time))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	if err := log.Append(r.header); err != nil {
		return nil, err
	}
	r.memory.Journal.Made = func(c *journal.Change) { made = append(made, c) }
	replies := 0
	var tried attempts
	a := &agent.Agent{
		Home: h, Run: r.record, Model: r.model, Tools: tried.watch(job.tools), Budget: agent.NewBudget(h, r.record, h.Settings.Learn.Replies),
		Prompt: func([]llm.Tool) (string, error) { return job.system, nil },
		Log: func(e session.Event) error {
			if e.Type == session.TypeEnd {
				e.ID = r.header.ID
			} else if e.Usage != nil {
				replies++
			}
			return log.Append(e)
		},
	}
	if limit := h.Settings.Limits.Time.Duration; limit > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, limit, exit.Limit.Errorf("stopped at the time cap of %v", limit))
		defer cancel()
	}
	_, err = a.Turn(ctx, llm.Message{Role: llm.User, Content: job.material})
	if logErr := a.End("", err); logErr != nil {
		return made, logErr
	}
	// A model that has had its say, and then rambles or meets a cap, would only
	// spend as much again on a second try.
	if errors.Is(err, llm.ErrEmpty) || errors.Is(err, llm.ErrCutOff) || replies > 0 && exit.Of(err) == exit.Limit {
		if !errors.Is(err, llm.ErrEmpty) {
			h.Warnf("the review %s ended early: %v", r.header.ID, err)
		}
		err = nil
	}
	if err == nil && job.taught != "" && !tried.decided(a.Messages) {
		r.propose(job.taught)
	}
	return made, err
}
