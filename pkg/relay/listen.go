package relay

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/relay/internal/post"
	"hermes/pkg/relay/internal/telegram"
)

const (
	pollSeconds = 50
	maxBackoff  = time.Minute
)

// A listener polls one bot, and hands each chat's messages to a goroutine of its own.
type listener struct {
	home  *home.Home
	bot   telegram.Bot
	inbox *inbox
	chats map[string]*chat
}

// Listen answers the listed users' Telegram messages until ctx ends.
func Listen(ctx context.Context, h *home.Home) error {
	set := h.Settings.Relay.Telegram
	token, err := h.NeedSecret(set.ListenTokenEnv)
	if err != nil {
		return err
	}
	if err := post.Check(set.URL); err != nil {
		return err
	}
	if len(set.Users) == 0 {
		return exit.Usage.Errorf("nobody may use the bot; put your id in relay.telegram.users, or 0 to see the id of whoever writes")
	}

	id, _, _ := strings.Cut(token, ":") // the bot's id, which stays the same when the token changes
	path := h.Path("var", "state", "relay", fmt.Sprintf("telegram-%.6x", sha256.Sum256([]byte(id))))
	unlock, err := file.TryLock(path + ".lock")
	if errors.Is(err, file.ErrLocked) {
		return exit.Usage.Errorf("another hermes-relay listen is already polling this bot")
	} else if err != nil {
		return err
	}
	defer unlock()
	l := &listener{home: h, bot: telegram.Bot{URL: set.URL, Token: token}, chats: map[string]*chat{}}
	l.inbox, err = openInbox(path + ".json")
	if err != nil {
		return err
	}
	return l.listen(ctx)
}

func (l *listener) listen(ctx context.Context) error {
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	// Work starts after a first poll that does not wait, so that a "yes" left
	// over from before a restart cannot answer a question asked since.
	for seconds := 0; ; seconds = pollSeconds {
		if err := l.poll(ctx, seconds); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		for _, name := range l.inbox.chats() {
			if l.chats[name] == nil {
				c := newChat(l, name)
				l.chats[name] = c
				workers.Go(func() { fail(c.work(ctx)) })
			}
			l.chats[name].wake()
		}
	}
}

func (l *listener) poll(ctx context.Context, seconds int) error {
	var updates []telegram.Update
	err := retry(ctx, l.home, func() (err error) {
		updates, err = l.bot.Updates(ctx, l.inbox.Offset, seconds)
		return err
	})
	variable := l.home.Settings.Relay.Telegram.ListenTokenEnv
	if apiErr, ok := errors.AsType[*telegram.Error](err); ok && apiErr.Code == http.StatusConflict {
		return exit.Usage.Errorf("another program is polling this bot, or it has a webhook (%s); stop that, or put a bot of its own in %s",
			apiErr.Description, variable)
	} else if ok && (apiErr.Code == http.StatusUnauthorized || apiErr.Code == http.StatusNotFound) {
		return exit.Usage.Errorf("the token in %s was refused: %w", variable, err)
	} else if err != nil {
		return err
	}
	if len(updates) == 0 && seconds > 0 {
		return pause(ctx, 100*time.Millisecond) // in case the server does not wait
	}
	for _, u := range updates {
		// Telegram restarts its update ids after a week without updates, so only ids just
		// below the offset are duplicates.
		if behind := l.inbox.Offset - u.ID; 0 < behind && behind <= 100 {
			continue
		}
		m, needsAnswer := l.receive(u)
		err := l.inbox.update(func() {
			l.inbox.Offset = u.ID + 1
			if needsAnswer {
				l.inbox.add(m)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// receive returns the message in an update, and whether it needs an answer.
func (l *listener) receive(u telegram.Update) (incoming, bool) {
	m := cmp.Or(u.Message, u.Edited)
	if m == nil || m.From.ID == 0 || describe(m) == "" {
		return incoming{}, false
	}
	if !l.serves(m.From.ID) {
		l.home.Warnf("ignored a message from %d, who is not in relay.telegram.users", m.From.ID)
		return incoming{}, false
	}
	in := newIncoming(l.home, u.ID, m)
	in.Edited = u.Edited != nil
	if in.Edited { // it is too late to be a command or an approval
		return in, in.Text != "" && !isCommand(in.Text)
	}
	c := l.chats[in.Chat]
	consumed := c != nil && c.interrupt(&in)
	return in, !consumed
}

func (l *listener) serves(user int64) bool {
	return slices.Contains(l.home.Settings.Relay.Telegram.Users, user)
}

// retry calls f again, for as long as its error is temporary. It backs off, and waits at least as long as it is told.
func retry(ctx context.Context, h *home.Home, f func() error) error {
	for wait := time.Second; ; wait = min(2*wait, maxBackoff) {
		err := f()
		if ctx.Err() != nil || err == nil || exit.Of(err) != exit.Temporary {
			return err
		}
		h.Warnf("telegram: %v; trying again", err)
		if err := pause(ctx, max(wait, post.RetryAfter(err))); err != nil {
			return err
		}
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
