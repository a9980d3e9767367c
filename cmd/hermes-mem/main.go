// Command hermes-mem shows and changes what Hermes remembers.
package main

import (
	"strings"

	"hermes/cmd/internal/cli"
	"hermes/pkg/exit"
	"hermes/pkg/memory"
)

const description = `Show and change what Hermes remembers. Without a flag, the file is MEMORY.md.

    hermes-mem add --user 'Wants reviews as three bullets'
    hermes-mem patch --project 5432 5433
    hermes-mem note checkins 'sleep 6h, focus 6/10'`

type grammar struct {
	Status  statusCmd  `cmd:"" default:"1" help:"Draw how full each file is."`
	List    listCmd    `cmd:"" help:"Print the entries."`
	Add     addCmd     `cmd:"" help:"Add an entry."`
	Replace replaceCmd `cmd:"" help:"Replace the whole entry that holds MATCH."`
	Patch   patchCmd   `cmd:"" help:"Change some words of an entry."`
	Rm      rmCmd      `cmd:"" help:"Move the entry that holds MATCH to the archive."`
	Scrub   scrubCmd   `cmd:"" help:"Replace your secrets with their names, in the journal too."`
	Batch   batchCmd   `cmd:"" help:"Make all the steps on stdin, as JSON, or none."`
	Note    noteCmd    `cmd:"" help:"List the notes, print one, or add to it."`
	Soul    soulCmd    `cmd:"" help:"Print, edit or amend the personality."`
	Edit    editCmd    `cmd:"" help:"Open a file in $EDITOR and check the result."`
	Fmt     fmtCmd     `cmd:"" help:"Rewrite the files as the Python original needs them."`
	Hook    hookCmd    `cmd:"" help:"Answer a hook of Claude Code or Codex, whose JSON is on stdin."`

	User    bool   `short:"u" xor:"file" help:"Use USER.md: who you are."`
	Project bool   `xor:"file" help:"Use the file of the project in this folder."`
	Reason  string `short:"m" placeholder:"TEXT" help:"Say in the journal why."`
	cli.Globals
}

// flags holds the options that subcommands share.
var flags grammar

func main() { cli.Main("hermes-mem", description, &flags) }

func (g *grammar) target() memory.Target {
	switch {
	case g.User:
		return memory.User
	case g.Project:
		return memory.Project
	}
	return memory.General
}

// targets returns the target that a flag names, or else all of them.
func (g *grammar) targets() []memory.Target {
	if g.User || g.Project {
		return []memory.Target{g.target()}
	}
	return memory.Targets()
}

// noTarget refuses --user and --project where they would mean nothing.
func (g *grammar) noTarget(what string) error {
	if g.User || g.Project {
		return exit.Usage.Errorf("--%s does not go with %s", g.target(), what)
	}
	return nil
}

func open(app *cli.App) (*memory.Store, error) {
	cwd, err := cli.Getwd()
	if err != nil && flags.Project {
		return nil, err
	}
	return memory.Open(app.Home, app.Parent, cwd), nil
}

// input returns the words given, or stdin if they are a lone "-".
func input(app *cli.App, words ...string) (string, error) {
	if len(words) != 1 || words[0] != "-" {
		return strings.Join(words, " "), nil
	}
	return app.Stdin(1 << 20)
}
