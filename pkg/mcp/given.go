package mcp

import (
	"maps"
	"net/url"
	"path/filepath"
	"strings"

	"hermes/pkg/home"
)

// A GivenServer is one that a program, such as an editor, brings for one session. It has
// either a Command or a URL. Unlike settings, its values are taken as they are, so
// they cannot refer to the user's secrets.
type GivenServer struct {
	Command string            `json:"command"` // the program alone
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
	Cwd     string            `json:"cwd"`

	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
}

// Add puts servers among those of h, in memory only, and has their credentials redacted.
// It returns those that it has added: a server in config.toml keeps its name.
func Add(h *home.Home, servers map[string]GivenServer) (added map[string]GivenServer) {
	if len(servers) == 0 {
		return nil
	}
	added = map[string]GivenServer{}
	all := map[string]home.MCPServer{} // a copy, since the views of a home share theirs
	maps.Copy(all, h.Settings.MCP.Servers)
	for name, s := range servers {
		s.addSecrets(h, name)
		if _, taken := all[name]; taken {
			h.Warnf("config.toml has an MCP server named %s too, and that one is used", name)
			continue
		}
		added[name] = s
		all[name] = home.MCPServer{Command: s.Command, Args: s.Args, Env: s.Env, Cwd: s.Cwd, URL: s.URL, Headers: s.Headers}
	}
	h.Settings.MCP.Servers = all
	return added
}

func (s GivenServer) addSecrets(h *home.Home, server string) {
	add := func(name, value string) {
		if home.SoundsSecret(strings.ReplaceAll(name, "-", "_")) && !isOrdinary(value) {
			h.AddSecret(server+"."+name, value[strings.LastIndexByte(value, ' ')+1:]) // without a scheme such as Bearer
		}
	}
	addFromAddress := func(address string) {
		u, err := url.Parse(address)
		if err != nil {
			return
		}
		password, _ := u.User.Password()
		add("password", password)
		for name := range u.Query() {
			add(name, u.Query().Get(name))
		}
	}
	addFromAddress(s.URL)
	for name, value := range s.Headers {
		add(name, value)
	}
	for name, value := range s.Env {
		add(name, value)
		addFromAddress(value)
	}
	for i, arg := range s.Args {
		addFromAddress(arg)
		if name, value, ok := strings.Cut(arg, "="); ok {
			add(strings.TrimLeft(name, "-"), value)
		} else if name, value, ok := strings.Cut(arg, ": "); ok { // a header
			add(name, value)
		} else if strings.HasPrefix(arg, "-") && i+1 < len(s.Args) && !strings.HasPrefix(s.Args[i+1], "-") {
			add(strings.TrimLeft(arg, "-"), s.Args[i+1])
		}
	}
}

// isOrdinary reports whether value is a path, or a short word or number such as "postgres".
// Redacting those would garble the files that the model reads.
func isOrdinary(value string) bool {
	const short = 10
	isWord := strings.Trim(value, "abcdefghijklmnopqrstuvwxyz") == ""
	isNumber := strings.Trim(value, "0123456789") == ""
	return filepath.IsAbs(value) || len(value) <= short && (isWord || isNumber)
}
