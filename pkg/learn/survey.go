package learn

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"hermes/pkg/home"
	"hermes/pkg/learn/internal/lesson"
	"hermes/pkg/learn/internal/listen"
	"hermes/pkg/llm"
	"hermes/pkg/run"
	"hermes/pkg/session"
)

// assumedLasting is the share of messages that an estimate takes to hold something lasting.
const assumedLasting = 10 // one in so many

// A Survey reads what the user has said in imported sessions, and proposes a profile.
// Its fields say what that will take.
type Survey struct {
	Messages int       `json:"messages"` // each counted once, however often it was sent
	Left     int       `json:"left"`     // older messages, for a later survey
	Model    string    `json:"model,omitempty"`
	Requests int       `json:"requests"`
	Usage    llm.Usage `json:"usage"`

	worker  *worker
	model   *model
	batches [][]*saying
	themes  []*theme
}

// NewSurvey prepares to read the latest messages that have not been listened to in
// the sessions at paths, at most limit of them. It asks the model nothing.
func NewSurvey(ctx context.Context, h *home.Home, paths []string, limit int) (_ *Survey, err error) {
	unheard, left := unheardSayings(h, paths, limit)
	s := &Survey{Messages: len(unheard), Left: left, worker: &worker{home: h}}
	if len(unheard) == 0 {
		return s, nil
	}
	if s.model, err = s.worker.openModel(ctx, ""); err != nil {
		return nil, err
	}
	s.Model = s.model.Name()
	s.batches = inBatches(unheard)
	s.estimate()
	return s, nil
}

// inBatches keeps what may be strangers' text out of the requests that read the rest.
func inBatches(all []*saying) (batches [][]*saying) {
	for _, untrusted := range []bool{false, true} {
		rest := slices.DeleteFunc(slices.Clone(all), func(s *saying) bool { return s.untrusted != untrusted })
		for len(rest) > 0 {
			n := listen.Batch(messagesOf(rest[:min(len(rest), listen.MaxSentences)]))
			batches = append(batches, rest[:n])
			rest = rest[n:]
		}
	}
	return batches
}

func messagesOf(batch []*saying) (messages []*listen.Message) {
	for _, s := range batch {
		messages = append(messages, s.Message)
	}
	return messages
}

func (s *Survey) estimate() {
	add := func(u llm.Usage) {
		u.Cost = s.model.Cost(u)
		s.Usage.Add(u)
		s.Requests++
	}
	listener := &listen.Listener{Small: s.model.Small()}
	for _, batch := range s.batches {
		add(listener.EstimateLabel(messagesOf(batch)))
	}
	for range 1 + s.Messages/assumedLasting {
		add(listener.EstimateConfirm())
		add(listener.EstimateCompare())
	}
}

// Run reads the messages and returns the proposals, the most repeated first. If reading fails, as
// at a cap on spending, it proposes what it has found so far, and the next survey reads the rest.
func (s *Survey) Run(ctx context.Context, progress func(task string, done, total int)) (proposed []Proposal, err error) {
	err = s.worker.withLock(func() error {
		var readErr error
		done := 0
		for _, batch := range s.batches {
			progress("listening", done, s.Messages)
			readErr = s.read(ctx, batch)
			if readErr != nil {
				break
			}
			done += len(batch)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		proposed, err = s.propose(ctx)
		return errors.Join(readErr, err)
	})
	return proposed, err
}

func (s *Survey) read(ctx context.Context, batch []*saying) error {
	h := s.worker.home
	err := s.worker.label(ctx, s.model, batch[0].session, messagesOf(batch))
	if errors.Is(err, listen.ErrUnreadable) {
		h.Warnf("%d messages are left for the next time: %v; side.review names another model", len(batch), err)
		return nil
	} else if err != nil {
		return err
	}
	for _, said := range batch {
		if !said.Found() {
			err = errors.Join(err, said.markHeard(h))
		}
	}
	for _, said := range batch {
		if said.Found() && err == nil {
			err = s.confirm(ctx, said)
		}
	}
	return err
}

// confirm adds the lessons of a labelled message to the themes.
func (s *Survey) confirm(ctx context.Context, said *saying) error {
	p, err := s.pipelineFor(said)
	if err != nil {
		return err
	}
	defer p.Close()
	ctx, cancel := s.worker.withTimeCap(ctx)
	defer cancel()
	listener := s.worker.listener(s.model, p.Record)
	said.undecided++ // so that it does not count as heard if this fails halfway
	err = listener.Confirm(ctx, said.Message, folderOf(s.worker.home, said.session), p.Memory.Facts, func(l lesson.Lesson) error {
		if l.Objection == "" {
			objection, err := s.tally(ctx, listener, l, said)
			if err != nil || objection == "" {
				return err
			}
			l.Objection = objection
		}
		d, err := p.Learn(ctx, l, said.Evidence())
		said.decisions = append(said.decisions, d)
		return err
	})
	if err != nil {
		return err
	}
	said.undecided--
	return said.markHeard(s.worker.home)
}

// pipelineFor need not mark its run as untrusted, since a survey applies nothing.
func (s *Survey) pipelineFor(said *saying) (*lesson.Pipeline, error) {
	w := s.worker
	p, err := lesson.Open(w.home, nil, w.recordFor(run.Review, said.session), folderOf(w.home, said.session), false)
	if err == nil {
		p.Log = w.annotator(said.path)
	}
	return p, err
}

// markHeard waits until all of the saying's lessons are decided, so that the next survey finds any that were not.
func (s *saying) markHeard(h *home.Home) error {
	if s.undecided > 0 {
		return nil
	}
	return markHeard(h, s.session.Cwd, s.Utterance, s.decisions)
}

// folderOf returns the folder that a session's lessons are about.
func folderOf(h *home.Home, header session.Event) string { return cmp.Or(header.Cwd, h.Dir) }
