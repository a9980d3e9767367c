package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"hermes/pkg/agent"
	"hermes/pkg/exit"
	"hermes/pkg/internal/fields"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/text"
	"hermes/pkg/llm"
	"hermes/pkg/prompt"
	"hermes/pkg/shell"
	"hermes/share"
)

// addChecks makes the spec's schema and check conditions of each turn.
func (s *Session) addChecks() error {
	if s.spec.Schema != "" {
		name, schema, err := s.readSchema()
		if err != nil {
			return err
		}
		check, err := agent.SchemaCheck(s.home, name, schema)
		if err != nil {
			return err
		}
		s.agent.Checks = append(s.agent.Checks, check)
		s.conditions = append(s.conditions, prompt.Schema(check.Schema))
	}
	if s.spec.Code {
		s.conditions = append(s.conditions, share.Prompt("code"))
	}
	if s.spec.Check != "" {
		s.agent.Checks = append(s.agent.Checks, s.commandCheck(s.spec.Check))
	}
	return nil
}

// readSchema returns the spec's schema, and a name for messages. A file wins over any other reading.
func (s *Session) readSchema() (name, schema string, err error) {
	given := s.spec.Schema
	path := given
	if !filepath.IsAbs(path) {
		path = s.spec.Dir + "/" + path // not cleaned, since a .. may follow a link
	}
	if !file.Exists(path) && fields.IsInline(given) {
		schema, err = fields.Schema(given)
		return text.Excerpt(given, 60), schema, err
	}
	schema, err = prompt.ReadFile(s.home, path)
	return given, schema, err
}

func (s *Session) commandCheck(command string) agent.Check {
	return agent.Check{Name: command, Skip: s.Planning, Run: func(ctx context.Context, _ string) (int, string, error) {
		if s.opts.Parent != nil { // then a model wrote it, like any other command
			args, _ := json.Marshal(map[string]string{"command": command})
			if err := s.policy.Before(ctx, llm.ToolCall{Name: "terminal", Arguments: args}); err != nil {
				return 0, "", exit.Refused.Errorf("--check: %w", err)
			}
		}
		var result shell.Result
		var err error
		s.asCheck(ctx, func(dir string) { result, err = s.shell.Run(s.following(ctx), command, dir, 0) })
		s.checkPassed = err == nil && result.Status == 0
		return result.Status, cmp.Or(result.Output, fmt.Sprint("exit status ", result.Status)), err
	}}
}

// asCheck has check run a command in the session's first folder, wherever the model has gone since.
func (s *Session) asCheck(ctx context.Context, check func(dir string)) {
	if s.recorder.Wrote() { // a check that formats the work is part of it
		s.inShell(ctx, func() { check(s.firstDir) })
	} else {
		check(s.firstDir)
	}
}
