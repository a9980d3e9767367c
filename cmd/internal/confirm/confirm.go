// Package confirm asks the user before a command goes on.
package confirm

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/tty"
	"hermes/pkg/exit"
)

// Ask returns an error unless the user answers yes. The command must have a flag --yes.
func Ask(app *cli.App, question string) error {
	if !tty.Stdin.Is() {
		return exit.Refused.Errorf("there is no terminal to ask on; add --yes to go on")
	}
	ctx := app.Context()
	fmt.Fprintf(os.Stderr, "%s [y/N] ", question)
	answered := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // the end of input is a no
		answered <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case answer := <-answered:
		if answer == "y" || answer == "yes" {
			return nil
		}
		return exit.Refused.Errorf("stopped, as you asked")
	}
}
