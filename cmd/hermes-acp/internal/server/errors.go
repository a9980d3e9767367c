package server

import (
	"errors"
	"fmt"
	"strings"

	"github.com/coder/acp-go-sdk"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/runner"
	"hermes/pkg/session"
)

// The protocol's error codes.
const (
	codeInvalidParams = -32602
	codeInternal      = -32603
	codeAuthRequired  = -32000
	codeCancelled     = -32800
	codeNotFound      = -32002
)

func invalid(format string, args ...any) *acp.RequestError {
	return acp.NewRequestError(codeInvalidParams, fmt.Sprintf(format, args...), nil)
}

// requestError puts the words of err in the message, which is all that most editors show. It returns nil for nil.
func requestError(h *home.Home, err error) error {
	if err == nil {
		return nil
	}
	if ready, ok := errors.AsType[*acp.RequestError](err); ok {
		return ready
	}
	code := codeInternal
	switch {
	case runner.NeedsLogin(err):
		code = codeAuthRequired
	case errors.Is(err, errCancelled):
		code = codeCancelled
	case errors.Is(err, session.ErrNotFound):
		code = codeNotFound
	case exit.Of(err) == exit.Usage:
		code = codeInvalidParams
	}
	message := strings.ReplaceAll(h.Redact(err.Error()), "\n", "  \n") // read as markdown, the lines would run together
	return acp.NewRequestError(code, message, nil)
}
