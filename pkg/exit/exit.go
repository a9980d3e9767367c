// Package exit lets an error say which exit code it deserves, so that inner
// code only returns errors and main alone ends the process.
package exit

import (
	"errors"
	"fmt"
	"syscall"
)

// A Code is a process's exit status. It is also an error in its own right, for
// an outcome that needs no message, such as a search that found nothing.
type Code int

// The codes that all commands share.
const (
	OK          Code = 0
	Failed      Code = 1
	Usage       Code = 2  // bad usage, settings or input
	CheckFailed Code = 3  // --check still fails
	Limit       Code = 4  // turns, tokens, money, time or room ran out
	Refused     Code = 5  // policy said no
	Temporary   Code = 75 // worth trying again later
	Interrupted Code = 130
	ClosedPipe  Code = 141
)

func (c Code) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// Errorf is fmt.Errorf for an error that ends the process with c.
func (c Code) Errorf(format string, args ...any) error {
	return &coded{fmt.Errorf(format, args...), c}
}

// Of returns the outermost code in err: OK for nil, Failed if there is none.
func Of(err error) Code {
	var c Code
	switch {
	case err == nil:
		return OK
	case errors.As(err, &c):
		return c
	}
	return Failed
}

// BySignal returns the code that a shell reports for a process killed by sig.
func BySignal(sig syscall.Signal) Code { return 128 + Code(sig) }

type coded struct {
	error
	code Code
}

func (e *coded) Unwrap() []error { return []error{e.code, e.error} }
