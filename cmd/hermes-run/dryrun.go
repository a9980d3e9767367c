package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"text/tabwriter"

	"hermes/cmd/internal/tty"
	"hermes/pkg/llm"
	"hermes/pkg/prompt"
)

type size struct {
	Tier  string `json:"tier"`
	Part  string `json:"part"`
	Bytes int    `json:"bytes"`
}

// dryRun prints the request's body, which can go straight to jq or curl, and on stderr its sizes.
func (r *runner) dryRun(ctx context.Context, m *prompt.Message) error {
	r.addContext(ctx, m)
	req, err := r.agent.Preview(m.Message)
	if err != nil {
		return err
	}
	body := r.model.Body(req)
	var sizes []size
	for _, p := range r.parts {
		sizes = append(sizes, size{p.Tier, p.Name, len(p.Text)})
	}
	if r.parts == nil {
		sizes = append(sizes, size{"frozen", "system prompt", len(req.System)})
	}
	bare := len(r.model.Body(llm.Request{}))
	for _, t := range req.Tools {
		sizes = append(sizes, size{"tool", t.Name, len(r.model.Body(llm.Request{Tools: []llm.Tool{t}})) - bare - len(`"tools":[]`)})
	}
	sizes = append(sizes, size{"messages", fmt.Sprint(len(req.Messages)), len(r.model.Body(llm.Request{Messages: req.Messages})) - bare})
	if r.JSON {
		r.app.PrintJSON(map[string]any{"model": r.model.Name(), "request": json.RawMessage(body), "parts": sizes, "bytes": len(body)})
		return nil
	}
	shown := bytes.NewBuffer(body)
	if tty.Stdout.Is() {
		shown = &bytes.Buffer{}
		_ = json.Indent(shown, body, "", "  ") // it is our own JSON
	}
	r.app.Printf("%s\n", shown)
	if r.Quiet {
		return nil
	}
	table := tabwriter.NewWriter(os.Stderr, 0, 0, 2, ' ', 0)
	for _, s := range sizes {
		fmt.Fprintf(table, "%s\t%s\t%6d\n", s.Tier, tty.Safe(s.Part), s.Bytes)
	}
	fmt.Fprintf(table, "total\tto %s\t%6d bytes, about %d tokens\n", tty.Safe(r.model.Name()), len(body), req.Estimate())
	return table.Flush()
}
