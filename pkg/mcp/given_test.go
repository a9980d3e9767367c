package mcp

import (
	"strings"
	"testing"

	"hermes/pkg/home"
)

func TestAddRedactsCredentialsAndNothingElse(t *testing.T) {
	h := home.At(t.TempDir())
	Add(h, map[string]GivenServer{
		"local": {
			Args: []string{"--api-key", "hide-1", "--token=hide-2", "X-Api-Key: hide-3", "postgres://u:postgres@db", "--root", "project-7"},
			Env: map[string]string{
				"SHOP_TOKEN": "hide-4$", "DATABASE_URL": "mysql://u:hide-5@db",
				"USE_AUTH": "disabled", "MAX_TOKENS": "100000", "CREDENTIALS": "/etc/shop.json", "REGION": "eu-west-1",
			},
		},
		"far": {URL: "https://example.org/mcp?apiKey=hide-6&team=sales-2", Headers: map[string]string{"Authorization": "Bearer hide-7"}},
	})
	if got := h.Redact("hide-1 hide-2 hide-3 hide-4$ hide-5 hide-6 hide-7"); strings.Contains(got, "hide") {
		t.Errorf("redacted to %q", got)
	}
	const ordinary = "postgres project-7 disabled 100000 /etc/shop.json eu-west-1 sales-2 Bearer"
	if got := h.Redact(ordinary); got != ordinary {
		t.Errorf("redacted to %q", got)
	}
}

func TestAddLeavesTheSettingsTheirServers(t *testing.T) {
	shared := home.At(t.TempDir())
	shared.Settings.MCP.Servers = map[string]home.MCPServer{"files": {Command: "mine"}}
	var warning string
	h := shared.With(func(message string) { warning = message })
	added := Add(h, map[string]GivenServer{"files": {Command: "theirs"}, "shop": {Command: "shop"}})
	if len(added) != 1 || h.Settings.MCP.Servers["files"].Command != "mine" || !strings.Contains(warning, "files") {
		t.Errorf("added %v to make %v, with the warning %q", added, h.Settings.MCP.Servers, warning)
	}
	if len(shared.Settings.MCP.Servers) != 1 {
		t.Errorf("other sessions have %v", shared.Settings.MCP.Servers)
	}
}
