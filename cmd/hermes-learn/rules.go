package main

import (
	"fmt"
	"strings"

	"hermes/cmd/internal/cli"
	"hermes/cmd/internal/tty"
	"hermes/pkg/learn"
)

type rulesCmd struct {
	Draft bool `help:"Draft a rule for each entry of memory that can be checked, instead."`
}

func (c *rulesCmd) Run(app *cli.App) error {
	if c.Draft {
		dir, err := cli.Getwd()
		if err != nil {
			return err
		}
		made, err := learn.DraftRules(app.Context(), app.Home, app.Parent, dir)
		return showMade(app, made, err)
	}
	rules, err := learn.Rules(app.Home)
	if app.JSON {
		for _, r := range rules {
			app.PrintJSON(r)
		}
		return err
	}
	if len(rules) == 0 && err == nil {
		app.Noticef("there are no rules; hermes-rule(5) says how to write one")
	}
	app.Printf("%s", tty.Table("", allRows(rules, ruleRow)))
	return err
}

func ruleRow(r learn.RuleRecord) []string {
	source := r.Source
	if r.Dormant {
		source += ", dormant"
	}
	record := fmt.Sprintf("caught %d", r.Caught)
	if r.Broken > 0 {
		record += fmt.Sprintf(", %d left broken", r.Broken)
	}
	if r.Overridden > 0 {
		record += fmt.Sprintf(", %d overridden", r.Overridden)
	}
	firstLine, _, _ := strings.Cut(r.Text, "\n")
	return []string{r.Name, source, record, firstLine}
}
