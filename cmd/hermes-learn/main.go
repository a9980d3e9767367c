// Command hermes-learn shows what Hermes has learned, and lets the user decide what stays.
package main

import "hermes/cmd/internal/cli"

const description = `See what Hermes has learned, and decide what stays.

    hermes-learn feedback bad 'use pnpm, not npm'
    hermes-learn why 'three bullets'
    hermes-learn undo`

type grammar struct {
	Review      reviewCmd      `cmd:"" help:"Learn from a session now."`
	Feedback    feedbackCmd    `cmd:"" help:"Say how a session went."`
	Consolidate consolidateCmd `cmd:"" help:"Tidy memory, and learn from what you have said lately."`

	Log       logCmd       `cmd:"" help:"Show the changes as diffs, newest first."`
	Decisions decisionsCmd `cmd:"" help:"Show what was applied, proposed or dropped, and why."`
	Why       whyCmd       `cmd:"" help:"Find where a line came from."`
	Rules     rulesCmd     `cmd:"" help:"List the rules, and what each has caught."`
	Undo      undoCmd      `cmd:"" help:"Reverse one change and keep the later ones."`
	Pending   pendingCmd   `cmd:"" help:"Show the changes that wait for you."`
	Accept    acceptCmd    `cmd:"" help:"Make a proposed change."`
	Reject    rejectCmd    `cmd:"" help:"Drop a proposed change."`

	Report reportCmd `cmd:"" help:"Show what was learned, what it cost, and how recurring work is going."`
	Export exportCmd `cmd:"" help:"Write the sessions rated good as JSONL for fine-tuning."`
	Prove  proveCmd  `cmd:"" help:"Replay past runs with and without a skill or a proposal."`
	Eval   evalCmd   `cmd:"" help:"Measure whether the knowledge helps with a folder of tasks."`

	cli.Globals
}

func main() { cli.Main("hermes-learn", description, &grammar{}) }
