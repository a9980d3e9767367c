package main

import (
	"context"

	"hermes/pkg/llm"
	"hermes/pkg/outside"
	"hermes/pkg/prompt"
	"hermes/pkg/session"
)

// addOutside attaches what outside memory recalls. A delegate has what its parent chose to tell it.
func (r *runner) addOutside(ctx context.Context, m *prompt.Message) {
	h, source := r.app.Home, r.record.Source
	if !outside.Enabled(h) || r.DryRun || !r.record.MayRead() || r.record.Rights.NoNetwork || source == session.SourceDelegate || source == session.SourceLearn {
		return
	}
	recalled, err := outside.Recall(ctx, h, r.record, m.Words())
	if err != nil && ctx.Err() == nil {
		r.app.Warnf("going on without %s: %v", h.Settings.Outside.Service, err)
	}
	m.AddContext(recalled)
}

// sharesOutside reports whether a person speaks in this run, and lets it be remembered.
func (r *runner) sharesOutside() bool {

	return outside.Enabled(r.app.Home) && r.inPerson() && r.record.MayWrite() && !r.record.Rights.NoNetwork && !r.NoLearn && !r.NoSession && !r.Untrusted && !r.DryRun
}

// noteExchange queues each request with its answer. Piped data, files and tool results stay here.
func (r *runner) noteExchange(e session.Event) {
	switch {
	case !e.IsMessage() || !r.sharesOutside():
	case e.FromUser():
		r.queueExchange()
		r.exchange = outside.Exchange{Session: r.record.Session, Request: e.Words()}
	case e.Role == llm.Assistant && len(e.ToolCalls) == 0:
		r.exchange.Answer = e.Content // a failed check may yet bring a better one
	}
}

func (r *runner) queueExchange() {
	if e := r.exchange; e.Request != "" && e.Answer != "" {
		if err := outside.Queue(r.app.Home, e); err != nil {
			r.app.Warnf("not kept for outside memory: %v", err)
		}
	}
	r.exchange = outside.Exchange{}
}

// flushOutside also gives what earlier runs could not send another try.
func (r *runner) flushOutside() {
	if !r.sharesOutside() {
		return
	}
	r.queueExchange()
	if err := outside.FlushLater(r.app.Home); err != nil {
		r.app.Warnf("outside memory has to wait: %v", err)
	}
}
