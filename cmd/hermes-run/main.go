// Hermes-run runs the agent: once, on a prompt and a pipe, or as a conversation.
package main

import (
	"strings"
	"time"

	"hermes/cmd/internal/cli"
	"hermes/pkg/run"
	"hermes/pkg/shell"
)

const description = `Give the agent a task. Piped input is its data; the answer goes to stdout.
With no prompt, stdin is the prompt, and on a terminal a conversation begins.

  git diff | hermes-run 'review this'
  hermes-run --each --csv --schema 'mood good|bad' 'judge the review' < reviews.csv
  hermes-run --check 'make test' 'fix the failing test'`

type grammar struct {
	Prompt []string `arg:"" optional:"" text:"" help:"What to do."`

	File       string   `short:"f" group:"Input" placeholder:"FILE" help:"Read the prompt from a file."`
	PromptFile string   `group:"Input" placeholder:"FILE" help:"Run a saved prompt; the other words are its arguments."`
	NoStdin    bool     `short:"n" group:"Input" help:"Do not read stdin."`
	Attach     []string `short:"a" group:"Input" sep:"none" placeholder:"FILE" help:"Attach an image, a PDF or a text file."`
	Skill      []string `short:"s" group:"Input" sep:"none" placeholder:"NAME" help:"Load a skill."`
	Arguments  string   `group:"Input" placeholder:"TEXT" help:"What $$ARGUMENTS is in those skills; by default the prompt."`
	Untrusted  bool     `group:"Input" help:"Strangers wrote the input: hold what is learned from it."`
	Recall     bool     `group:"Input" help:"Attach what past sessions say of the request."`

	Each     bool   `group:"Records" help:"Answer for each line of stdin, with one line, in order."`
	Parallel *int   `short:"P" group:"Records" placeholder:"N" help:"Work on N records at once; by default 4, or 1 with tools."`
	Null     bool   `short:"0" group:"Records" help:"Records end in NUL."`
	Zero     bool   `short:"z" group:"Records" help:"Records and answers end in NUL."`
	CSV      bool   `group:"Records" help:"Records are the rows of a table, and answers become new columns."`
	State    string `group:"Records" placeholder:"FILE" help:"Keep the answers there, and ask only for those that it lacks."`

	Continue  bool       `short:"c" group:"Session" xor:"session" help:"Continue your last conversation in this folder."`
	Resume    resumeFlag `group:"Session" xor:"session" placeholder:"ID|NAME" help:"Continue that conversation; without one, choose from a list."`
	Name      string     `group:"Session" xor:"session,unlogged" placeholder:"NAME" help:"Name a new conversation."`
	NoSession bool       `group:"Session" xor:"unlogged" help:"Keep no log."`
	NoLearn   bool       `group:"Session" help:"Learn nothing from this run."`
	Source    string     `group:"Session" placeholder:"KIND" help:"Log it as cron, delegate, learn or relay."`
	Job       string     `group:"Session" placeholder:"NAME" help:"The scheduled job that this run serves."`

	Model   string  `short:"m" group:"Work" placeholder:"MODEL" help:"Use PROVIDER/MODEL, or an alias."`
	Effort  string  `group:"Work" placeholder:"LEVEL" help:"How hard to reason: none, low, medium, high and so on."`
	Plan    bool    `group:"Work" help:"Read and propose, but change nothing."`
	As      string  `group:"Work" placeholder:"ROLE" help:"Take a role, such as researcher, writer or critic."`
	Tools   *string `group:"Work" placeholder:"LIST|none" help:"Offer only these tools."`
	Memory  string  `group:"Work" enum:"off,read,write" default:"write" placeholder:"off|read" help:"Limit access to memory."`
	Check   string  `group:"Work" placeholder:"CMD" help:"The work is done only when CMD passes."`
	NoRules bool    `group:"Work" help:"Do not enforce your rules."`
	Schema  string  `group:"Work" placeholder:"FILE|FIELDS" help:"Answer in JSON that fits this JSON Schema, or a list such as 'name, age int'."`
	Code    bool    `group:"Work" help:"Print only the fenced code of the answer."`
	DryRun  bool    `group:"Work" help:"Print the request and its sizes; send nothing."`
	Events  bool    `group:"Work" help:"Print what happens as it happens, one JSON object a line."`

	MaxTurns  *int           `group:"Caps" placeholder:"N" help:"Stop after N replies."`
	MaxTokens *int           `group:"Caps" placeholder:"N" help:"Stop after N tokens, in and out."`
	MaxCost   *float64       `group:"Caps" placeholder:"USD" help:"Stop after spending this much."`
	Timeout   *time.Duration `group:"Caps" placeholder:"D" help:"Stop after this long, such as 90s or 10m."`
	Usage     bool           `short:"u" group:"Caps" help:"Print tokens and cost on stderr at the end."`

	Allow     []string `group:"Safety" sep:"none" placeholder:"RULE" help:"Run matching calls without asking."`
	Ask       []string `group:"Safety" sep:"none" placeholder:"RULE" help:"Ask before matching calls."`
	Deny      []string `group:"Safety" sep:"none" placeholder:"RULE" help:"Never run matching calls."`
	Yes       bool     `group:"Safety" help:"Approve all but what is denied."`
	PassEnv   []string `group:"Safety" placeholder:"NAME" help:"Let commands see this secret."`
	Sandbox   bool     `group:"Safety" help:"Write only here and in the temporary folder; hide keys."`
	ReadOnly  bool     `group:"Safety" help:"The sandbox, without writing here."`
	NoNetwork bool     `group:"Safety" help:"The sandbox, without the network."`
	Backend   string   `group:"Safety" placeholder:"WHERE" help:"Run commands on ssh:HOST, docker:IMAGE and so on."`

	cli.Globals

	end run.Update // with --events, what the session said when it ended
}

// SetWords implements cli.Wordy. So each flag's zero value must mean what its default does.
func (g *grammar) SetWords(words []string) { g.Prompt = words }

// spec returns the run that the flags ask for.
func (g *grammar) spec(dir string) run.Spec {
	spec := run.Spec{
		Dir: dir, Continue: g.Continue, Resume: g.Resume.ref, Name: g.Name,
		NoSession: g.NoSession, NoLearn: g.NoLearn, Source: g.Source, Job: g.Job,

		Model: g.Model, Effort: g.Effort, Plan: g.Plan, Role: g.As,
		Skills: g.Skill, Arguments: g.Arguments, Memory: run.Access(g.Memory),
		Recall: g.Recall, Untrusted: g.Untrusted, Check: g.Check, NoRules: g.NoRules, Schema: g.Schema, Code: g.Code, DryRun: g.DryRun,

		MaxTurns: g.MaxTurns, MaxTokens: g.MaxTokens, MaxCost: g.MaxCost, Timeout: g.Timeout,

		Allow: g.Allow, Ask: g.Ask, Deny: g.Deny, Yes: g.Yes, PassEnv: g.PassEnv,
		Sandbox: g.Sandbox, ReadOnly: g.ReadOnly, NoNetwork: g.NoNetwork, Backend: g.Backend,
	}
	if g.Tools != nil {
		spec.Tools = strings.Split(*g.Tools, ",")
	}
	return spec
}

func main() {
	shell.Confine()
	cli.Main("hermes-run", description, &grammar{})
}
