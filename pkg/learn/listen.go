package learn

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"hermes/pkg/agent"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/text"
	"hermes/pkg/learn/internal/evidence"
	"hermes/pkg/learn/internal/lesson"
	"hermes/pkg/learn/internal/listen"
	"hermes/pkg/llm"
	"hermes/pkg/run"
	"hermes/pkg/session"
)

// A queuedMessage waits to be listened to.
type queuedMessage struct {
	*listen.Message
	ticket    *ticket
	path      string        // of its session's log
	session   session.Event // that log's header, with the message's folder
	model     string
	untrusted bool
}

// sharesRequest reports whether two messages may be read together. Neither may
// reach a model that it was not sent to, or be influenced by untrusted text.
// One whose batch got an unreadable answer is retried alone.
func (u queuedMessage) sharesRequest(other queuedMessage) bool {
	wasUnreadable := func(t *ticket) bool { return strings.Contains(t.Error, listen.ErrUnreadable.Error()) }
	return u.model == other.model && u.untrusted == other.untrusted && !wasUnreadable(u.ticket) && !wasUnreadable(other.ticket)
}

// listen learns from the tickets' messages in the order in which they were said.
func (w *worker) listen(ctx context.Context, tickets []*ticket) error {
	waiting, err := w.load(ctx, tickets)
	for len(waiting) > 0 && !stopsQueue(ctx, err) {
		batch := nextBatch(waiting)
		waiting = waiting[len(batch):]
		if left, failed := w.listenToBatch(ctx, batch); failed != nil {
			var tickets []*ticket
			for _, u := range left {
				tickets = append(tickets, u.ticket)
			}
			err = errors.Join(err, w.fail(ctx, "listening to "+batch[0].session.ID, failed, tickets...))
		}
	}
	return err
}

// load returns the tickets' messages, oldest first. It removes the tickets that need no request.
func (w *worker) load(ctx context.Context, tickets []*ticket) (waiting []queuedMessage, err error) {
	var ep *evidence.Episode
	var said []evidence.Utterance
	for _, t := range tickets {
		if ep == nil || ep.Header.ID != t.Session {
			var failed error
			ep, failed = w.episode(t)
			if failed != nil {
				err = errors.Join(err, w.fail(ctx, "listening to "+t.Session, failed, t))
				ep = nil
				continue
			}
			said = nil
			if ep != nil {
				said = ep.Utterances()
			}
		}
		i := slices.IndexFunc(said, func(u evidence.Utterance) bool { return u.Line == t.Through })
		if i < 0 {
			err = errors.Join(err, t.done())
			continue
		}
		waiting = append(waiting, queuedMessage{listen.NewMessage(said[i]), t, ep.Path, ep.HeaderAt(said[i]), ep.Model(), ep.UntrustedInput})
	}
	slices.SortStableFunc(waiting, func(a, b queuedMessage) int { return cmp.Or(a.Time.Compare(b.Time), a.Line-b.Line) })
	// Of a repeated message the last counts, since it may undo what was said in between.
	var needed []queuedMessage
	later := map[[3]string]bool{}
	for _, u := range slices.Backward(waiting) {
		key := [3]string{u.Words, u.Previous, u.session.Cwd}
		if u.Empty() || later[key] || wasHeard(w.home, u.session.Cwd, u.Utterance) {
			err = errors.Join(err, u.ticket.done())
			continue
		}
		later[key] = true
		needed = append(needed, u)
	}
	slices.Reverse(needed)
	return needed, err
}

func nextBatch(waiting []queuedMessage) []queuedMessage {
	messages := []*listen.Message{waiting[0].Message}
	for _, u := range waiting[1:min(len(waiting), listen.MaxSentences)] {
		if !u.sharesRequest(waiting[0]) {
			break
		}
		messages = append(messages, u.Message)
	}
	return waiting[:listen.Batch(messages)]
}

// listenToBatch labels a batch in one request, and learns from each candidate.
// After an error it returns the messages that are left.
func (w *worker) listenToBatch(ctx context.Context, batch []queuedMessage) (left []queuedMessage, err error) {
	m, err := w.openModel(ctx, batch[0].model)
	if err != nil {
		return batch, err
	}
	if m.yields { // a request now would evict an open conversation from the server's cache
		batch = slices.DeleteFunc(slices.Clone(batch), func(u queuedMessage) bool { return session.Busy(u.path) })
	}
	if len(batch) == 0 {
		return nil, nil
	}
	var messages []*listen.Message
	for _, u := range batch {
		messages = append(messages, u.Message)
	}
	if err := w.label(ctx, m, batch[0].session, messages); errors.Is(err, listen.ErrUnreadable) && len(batch) == 1 {
		return batch, w.giveUp(batch[0], err)
	} else if err != nil {
		return batch, err
	}
	for _, found := range []bool{false, true} { // those with no candidate first, so that a failure does not requeue them
		for _, u := range batch {
			if u.Found() != found {
				continue
			}
			if err == nil {
				err = w.learnFrom(ctx, m, u)
			}
			if err != nil {
				left = append(left, u)
			}
		}
	}
	return left, err
}

// giveUp drops a message that the model cannot label even alone, since trying
// again would only cost more. After a change of settings it can be heard again.
func (w *worker) giveUp(u queuedMessage, why error) error {
	w.home.Warnf("nothing was learned from a message in %s: %v; side.review names another model", u.session.ID, why)
	d := session.Decision{
		Action: lesson.Drop, Why: w.home.Redact(why.Error()), Kind: string(lesson.Statement), Text: text.Excerpt(u.Words, 200),
	}
	if err := w.annotator(u.path)(session.Event{Type: session.TypeLesson, Time: w.home.Now().UTC(), Decision: &d}); err != nil {
		return err
	}
	if err := markUnreadable(w.home, u.Words); err != nil {
		return err
	}
	return u.ticket.done()
}

// label charges the request to the session with the header about.
func (w *worker) label(ctx context.Context, m *model, about session.Event, messages []*listen.Message) error {
	record, err := run.Start(w.home, w.parent, w.recordFor(run.Review, about))
	if err != nil {
		return err
	}
	defer record.End()
	ctx, cancel := w.withTimeCap(ctx)
	defer cancel()
	return w.listener(m, record).Label(ctx, messages)
}

func (w *worker) listener(m *model, payer *run.Record) *listen.Listener {
	budget := agent.NewBudget(w.home, payer, 0)
	return &listen.Listener{Small: m.Small(), Complete: func(ctx context.Context, req llm.Request) (*llm.Reply, error) {
		return budget.Complete(ctx, m, req)
	}}
}

// learnFrom learns what was found in a labelled message, and takes it off the queue.
func (w *worker) learnFrom(ctx context.Context, m *model, u queuedMessage) error {
	w.home.Log.Info().Str("session", u.session.ID).Int("line", u.Line).Bool("found", u.Found()).Msg("listened")
	var decisions []session.Decision
	if u.Found() {
		dir := folderOf(w.home, u.session)
		p, err := lesson.Open(w.home, w.parent, w.recordFor(run.Review, u.session), dir, u.untrusted)
		if err != nil {
			return err
		}
		defer p.Close()
		ctx, cancel := w.withTimeCap(ctx)
		defer cancel()
		p.Log = w.annotator(u.path)
		err = w.listener(m, p.Record).Confirm(ctx, u.Message, dir, p.Memory.Facts, func(l lesson.Lesson) error {
			if !file.Exists(u.path) { // the user has since deleted the session
				return nil
			}
			d, err := p.Learn(ctx, l, u.Evidence())
			decisions = append(decisions, d)
			return err
		})
		if err == nil && u.StatesPreference() {
			err = w.enforceNew(ctx, m, p, dir, u.Time)
		}
		w.made = append(w.made, p.Made...)
		if err := cmp.Or(err, w.retireSuperseded()); err != nil {
			return err
		}
	}
	if err := markHeard(w.home, u.session.Cwd, u.Utterance, decisions); err != nil {
		return err
	}
	return u.ticket.done()
}
