// Hermes-acp is the agent for editors that speak the Agent Client Protocol.
package main

import (
	"os"
	"strings"
	"syscall"
	"time"

	"hermes/cmd/hermes-acp/internal/server"
	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/tty"
	"hermes/pkg/run"
)

const description = `Be the agent of an editor, such as Zed, a JetBrains IDE, Neovim or Emacs.
The editor starts this command, and speaks the Agent Client Protocol on its stdin
and stdout. man hermes-acp has the settings to paste. The flags hold for every session.`

type grammar struct {
	Login bool `help:"Choose a model and sign in, as hermes-config login does."`

	Model   string  `short:"m" group:"Work" placeholder:"MODEL" help:"Begin with PROVIDER/MODEL, or an alias."`
	Effort  string  `group:"Work" placeholder:"LEVEL" help:"Begin with this effort: none, low, medium, high and so on."`
	Plan    bool    `group:"Work" help:"Begin in plan mode."`
	As      string  `group:"Work" placeholder:"ROLE" help:"Take a role."`
	Tools   *string `group:"Work" placeholder:"LIST|none" help:"Offer only these tools."`
	Check   string  `group:"Work" placeholder:"CMD" help:"A turn is done only when CMD passes."`
	NoRules bool    `group:"Work" help:"Do not enforce your rules."`
	NoLearn bool    `group:"Work" help:"Learn nothing from these sessions."`

	MaxTurns  *int           `group:"Caps" placeholder:"N" help:"Stop a turn after N replies."`
	Timeout   *time.Duration `group:"Caps" placeholder:"D" help:"Stop a turn after this long, such as 10m."`
	MaxTokens *int           `group:"Caps" placeholder:"N" help:"Stop a session after N tokens, in and out."`
	MaxCost   *float64       `group:"Caps" placeholder:"USD" help:"Stop a session after spending this much."`

	Allow   []string `group:"Safety" sep:"none" placeholder:"RULE" help:"Run matching calls without asking."`
	Ask     []string `group:"Safety" sep:"none" placeholder:"RULE" help:"Ask before matching calls."`
	Deny    []string `group:"Safety" sep:"none" placeholder:"RULE" help:"Never run matching calls."`
	Sandbox bool     `group:"Safety" help:"Write only in the session's folder and the temporary one; hide keys."`

	cli.Globals
}

func main() { cli.Main("hermes-acp", description, &grammar{}) }

// SettingsFailed implements cli.Repairer. An editor hides stderr, so the error waits for a session to report it.
func (g *grammar) SettingsFailed(error) {}

// Run serves one editor until it closes stdin.
func (g *grammar) Run(app *cli.App) error {
	// Otherwise an agent could play the editor, and approve its own calls.
	if err := app.Parent.UserOnly("hermes-acp"); err != nil {
		return err
	}
	if g.Login {
		return login(app)
	}
	if tty.Stdin.Is() {
		app.Noticef("waiting for an editor on stdin; see man hermes-acp, or talk to the agent with hermes-run")
	}
	return server.Serve(app.Context(), app.Home, g.spec(), cli.Version, os.Stdin, app.Out)
}

func (g *grammar) spec() run.Spec {
	spec := run.Spec{
		Model: g.Model, Effort: g.Effort, Plan: g.Plan, Role: g.As, Check: g.Check, NoRules: g.NoRules, NoLearn: g.NoLearn,
		MaxTurns: g.MaxTurns, Timeout: g.Timeout, MaxTokens: g.MaxTokens, MaxCost: g.MaxCost,
		Allow: g.Allow, Ask: g.Ask, Deny: g.Deny, Sandbox: g.Sandbox,
	}
	if g.Tools != nil {
		spec.Tools = strings.Split(*g.Tools, ",")
	}
	return spec
}

// login exists because the protocol lets an editor start no other program for signing in.
func login(app *cli.App) error {
	config, err := run.Sibling("hermes-config")
	if err != nil {
		return err
	}
	return syscall.Exec(config, []string{config, "--profile=" + app.Home.Profile, "login"}, os.Environ())
}
