package migrate

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"

	"hermes/pkg/exit"
	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/original"
)

const settingsLimit = 256 << 20 // Claude Code has kept whole histories in its file

// readSettings reads TOML, or JSON with the comments and last commas that editors allow.
func (im *importer) readSettings(path string) (settings row, err error) {
	source, err := im.home.ReadText(path, settingsLimit)
	if err != nil {
		return nil, exit.Usage.Errorf("%w", err)
	}
	if strings.TrimSpace(source) == "" {
		return nil, nil
	}
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		_, err = toml.Decode(source, &settings)
	} else {
		err = decodeJSON(source, &settings)
	}
	if err != nil {
		return nil, exit.Usage.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return settings, nil
}

func decodeJSON(source string, settings *row) error {
	plain, err := hujson.Standardize([]byte(source + "\n"))
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(strings.NewReader(string(plain)))
	decoder.UseNumber() // so that a long id keeps its digits
	if decoder.Decode(settings) != nil {
		return errors.New("it is not a JSON object")
	}
	return nil
}

// serversIn imports the MCP servers of another agent's settings, and reports whether it has any.
func (im *importer) serversIn(path string, settings row) (found bool, err error) {
	from := dialect{project: projectOf(path), isGemini: filepath.Base(path) == "settings.json" && settings["mcpServers"] != nil}
	servers := row{}
	for _, key := range []string{"mcp.servers", "servers", "mcp_servers", "mcpServers"} {
		maps.Copy(servers, original.AsTable(settings.Value(key)))
	}
	off := slices.Concat(settings.Texts("mcp.excluded"), settings.Texts("excludeMCPServers"))
	allowed := slices.Concat(settings.Texts("mcp.allowed"), settings.Texts("allowMCPServers"))

	// Claude Code keeps a server under one project unless told otherwise.
	here, _ := os.Getwd()
	projects := original.AsTable(settings["projects"])
	for _, dir := range slices.Sorted(maps.Keys(projects)) {
		project := original.AsTable(projects[dir])
		own := original.AsTable(project["mcpServers"])
		found = found || len(own) > 0
		if file.Resolve(dir) == file.Resolve(here) {
			maps.Copy(servers, own)
			off = append(off, project.Texts("disabledMcpServers")...)
		} else if len(own) > 0 {
			im.skip("the MCP servers of the project %s (%s): import again in that folder", dir, strings.Join(slices.Sorted(maps.Keys(own)), ", "))
		}
	}
	if from.denied, from.asked, err = im.claudeRules(path); err != nil {
		return false, err
	}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		if slices.Contains(off, name) || allowed != nil && !slices.Contains(allowed, name) {
			im.skip("the MCP server %s: it is turned off", name)
		} else {
			im.mcpServer(name, original.AsTable(servers[name]), from)
		}
	}
	return found || len(servers) > 0, nil
}

// projectOf returns the folder of the project to which a settings file belongs, or "" if it is the user's own.
func projectOf(path string) string {
	path, _ = filepath.Abs(path)
	dir := filepath.Dir(path)
	switch {
	case slices.Contains([]string{".vscode", ".cursor", ".gemini", ".codex"}, filepath.Base(dir)):
		dir = filepath.Dir(dir)
	case filepath.Base(path) != ".mcp.json":
		return ""
	}
	if dir == home.Expand("~") {
		return ""
	}
	return dir
}

// claudeRules returns Claude Code's deny and ask rules, if path is one of its files. It keeps them apart from the servers.
func (im *importer) claudeRules(path string) (deny, ask []string, err error) {
	project := "."
	if name := filepath.Base(path); name == ".mcp.json" {
		project = filepath.Dir(path)
	} else if name != ".claude.json" {
		return nil, nil, nil
	}
	for _, place := range []string{
		filepath.Join(claudeDir(), "settings.json"),
		filepath.Join(project, ".claude", "settings.json"),
		filepath.Join(project, ".claude", "settings.local.json"),
	} {
		settings, err := im.readSettings(place)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, err
		}
		deny = append(deny, settings.Texts("permissions.deny")...)
		ask = append(ask, settings.Texts("permissions.ask")...)
	}
	return deny, ask, nil
}
