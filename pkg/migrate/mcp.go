package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"hermes/pkg/home"
	"hermes/pkg/internal/original"
	"hermes/pkg/shell"
)

// serverKeys are the parts of a server's entry that are read, in any agent's spelling, or that mean nothing here.
var serverKeys = strings.Fields(`command args cwd env env_vars url httpUrl serverUrl headers http_headers env_http_headers
	bearer_token_env_var type transport enabled disabled tools.include tools.exclude includeTools excludeTools
	enabled_tools disabled_tools disabledTools tool_timeout_sec oauth.client_id oauth.clientId auth.CLIENT_ID
	oauth.client_secret oauth.clientSecret auth.CLIENT_SECRET oauth.enabled description gallery version`)

// A dialect holds what differs between the files that list servers.
type dialect struct {
	isOriginal, isGemini bool
	project              string   // the folder, if the file belongs to one
	denied, asked        []string // rules such as mcp__SERVER__TOOL
}

// A serverDraft is one entry on its way to config.toml.
type serverDraft struct {
	*importer
	dialect
	name  string
	entry row

	home.MCPServer
	timeout string
	needs   []string // what the user has yet to do
}

// originalServers returns the servers that the original would start.
func (im *importer) originalServers() (names []string) {
	for name, entry := range original.AsTable(im.original()["mcp_servers"]) {
		if !isTurnedOff(original.AsTable(entry)) {
			names = append(names, name)
		}
	}
	return names
}

func isTurnedOff(entry row) bool {
	return slices.Contains([]string{"false", "0", "no", "off"}, strings.ToLower(entry.Text("enabled"))) || entry.Text("disabled") == "true"
}

func (im *importer) mcpServers() {
	servers := original.AsTable(im.original()["mcp_servers"])
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		im.mcpServer(name, original.AsTable(servers[name]), dialect{isOriginal: true})
	}
}

func (im *importer) mcpServer(name string, entry row, from dialect) {
	s := &serverDraft{importer: im, dialect: from, name: name, entry: entry}
	if why := s.obstacle(); why != "" {
		im.skip("the MCP server %s: %s", name, why)
		return
	}
	if entry.Text("command") != "" {
		s.readCommand()
	} else {
		s.readAddress()
	}
	s.readLimits()
	// Adding to a server of the same name would hand it this one's secrets.
	if old, ok := im.servers[name]; ok && (old.Command != s.Command || old.URL != s.URL || !slices.Equal(old.Args, s.Args)) {
		im.skip("the MCP server %s: config.toml has another of that name", name)
		return
	}
	im.servers[name] = s.MCPServer
	s.write()
	for _, need := range s.needs {
		im.skip("%s", need)
	}
	if left := s.unread(); left != nil {
		im.skip("of the MCP server %s: %s", name, strings.Join(left, ", "))
	}
}

// obstacle says why the server cannot be imported, if it cannot.
func (s *serverDraft) obstacle() string {
	address := s.entry.Text("httpUrl", "url", "serverUrl")
	path, _, _ := strings.Cut(address, "?")
	switch transport := s.entry.Text("type", "transport"); {
	case isTurnedOff(s.entry):
		return "it is turned off"
	case address == "" && s.entry.Text("command") == "":
		return "it has no command or url"
	case transport == "sse", transport == "ws", transport == "" && strings.HasSuffix(strings.TrimSuffix(path, "/"), "/sse"):
		return "only stdio and streamable HTTP are supported; most servers have the latter at /mcp"
	case s.entry.Text("sandboxEnabled") == "true":
		return "it ran in a sandbox, and would not here"
	}
	return ""
}

func (s *serverDraft) readCommand() {
	// Other agents take the command as one word, but here it is split into words. Cursor splits it too.
	s.Command = s.argument("COMMAND", s.entry.Text("command"))
	isLine := !s.isOriginal && s.entry["args"] == nil && !strings.HasPrefix(s.Command, "/")
	if strings.ContainsAny(s.Command, ` "'\`) && !isLine {
		s.Command = shell.Quote(s.Command)
	}
	label := ""
	for _, arg := range s.entry.Texts("args") {
		s.Args = append(s.Args, s.argument(label, arg))
		label = ""
		if strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") {
			label = arg
		}
	}
	s.Cwd = cmp.Or(s.translate(s.entry.Text("cwd")), s.project)
	s.Env = map[string]string{}
	env := original.AsTable(s.entry["env"])
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if env[name] == nil {
			continue
		}
		value := s.translate(fmt.Sprint(env[name]))
		if !s.isSecret(name, value) {
			s.Env[name] = value
		} else if variable := s.secret(name, value); variable == name {
			s.PassEnv = append(s.PassEnv, name)
		} else {
			s.Env[name] = reference(variable)
		}
	}
	for _, v := range s.entry.List("env_vars") {
		s.PassEnv = append(s.PassEnv, cmp.Or(original.AsTable(v).Text("name"), fmt.Sprint(v)))
	}
}

func (s *serverDraft) readAddress() {
	s.URL = s.translate(s.entry.Text("httpUrl", "url", "serverUrl"))
	if s.hasSecretInside(s.URL) {
		s.URL = reference(s.secret(s.name+"_URL", s.URL))
	}
	s.Headers = map[string]string{}
	for name, variable := range original.AsTable(s.entry["env_http_headers"]) {
		s.Headers[name] = s.translate(reference(fmt.Sprint(variable)))
	}
	s.KeyEnv = s.entry.Text("bearer_token_env_var")
	if s.KeyEnv != "" {
		s.require(s.KeyEnv)
	}
	headers := row{}
	maps.Copy(headers, original.AsTable(s.entry["headers"]))
	maps.Copy(headers, original.AsTable(s.entry["http_headers"]))
	maps.DeleteFunc(headers, func(_ string, value any) bool { return value == nil })
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		value := s.translate(fmt.Sprint(headers[name]))
		token, isBearer := strings.CutPrefix(value, "Bearer ")
		switch {
		case !s.isSecret(name, value):
			s.Headers[name] = value
		case isBearer && strings.EqualFold(name, "Authorization"):
			s.KeyEnv = s.secret(s.name+"_TOKEN", token)
		default:
			s.Headers[name] = reference(s.secret(s.name+"_"+name, value))
		}
	}
	s.readLogin()
}

func (s *serverDraft) readLogin() {
	s.ClientID = original.Expand(s.home, s.entry.Text("oauth.client_id", "oauth.clientId", "auth.CLIENT_ID"))
	if secret := s.translate(s.entry.Text("oauth.client_secret", "oauth.clientSecret", "auth.CLIENT_SECRET")); secret != "" {
		s.ClientSecretEnv = s.secret(s.name+"_CLIENT_SECRET", secret)
	}
	if s.entry["auth"] != nil || s.entry["oauth"] != nil {
		s.needs = append(s.needs, fmt.Sprintf("the login of the MCP server %s: run hermes-mcp login %[1]s", s.name))
	}
}

func (s *serverDraft) readLimits() {
	for _, key := range []string{"tools.exclude", "excludeTools", "disabled_tools", "disabledTools"} {
		s.Exclude = append(s.Exclude, s.entry.Texts(key)...)
	}
	for _, key := range []string{"includeTools", "enabled_tools", "tools"} {
		if list, isList := s.entry[key].([]any); isList && len(list) == 0 {
			s.Exclude = append(s.Exclude, "*")
		} else if isList {
			s.Include = s.entry.Texts(key)
		}
	}
	if include := s.entry.Texts("tools.include"); include != nil { // the original then ignores exclude
		s.Include, s.Exclude = include, nil
	}
	for _, rule := range s.denied {
		if tool, ok := strings.CutPrefix(rule, "mcp__"+s.name+"__"); ok {
			s.Exclude = append(s.Exclude, tool)
		} else if rule == "mcp__"+s.name || rule == "mcp__*" {
			s.Exclude = append(s.Exclude, "*")
		}
	}
	for _, rule := range s.asked {
		if rule == "mcp__"+s.name || rule == "mcp__*" {
			rule = "mcp__" + s.name + "__*"
		}
		if strings.HasPrefix(rule, "mcp__"+s.name+"__") {
			s.skip("an ask rule for the MCP server %s: add %q to policy.ask, or those calls need no approval", s.name, rule)
		}
	}
	if unit := s.timeoutUnit(); unit != "" && s.entry.Text("timeout") != "" {
		s.timeout = s.entry.Text("timeout") + unit
	} else if seconds := s.entry.Text("tool_timeout_sec"); seconds != "" {
		s.timeout = seconds + "s"
	}
}

// timeoutUnit returns "" if the unit of the key timeout is not known.
func (d dialect) timeoutUnit() string {
	switch {
	case d.isOriginal:
		return "s"
	case d.isGemini:
		return "ms"
	}
	return ""
}

func (s *serverDraft) unread() []string {
	known := slices.Clone(serverKeys)
	if s.timeoutUnit() != "" {
		known = append(known, "timeout")
	}
	for _, key := range []string{"tools", "auth"} {
		if original.AsTable(s.entry[key]) == nil {
			known = append(known, key)
		}
	}
	return unread(s.entry, known)
}

func (s *serverDraft) write() {
	key := func(parts ...string) string { return append(toml.Key{"mcp", "servers", s.name}, parts...).String() }
	s.set(key("command"), s.Command)
	s.set(key("url"), s.URL)
	s.setList(key("args"), s.Args)
	s.setList(key("include"), s.Include)
	s.setList(key("exclude"), s.Exclude)
	s.setList(key("pass_env"), s.PassEnv)
	s.set(key("cwd"), s.Cwd)
	s.set(key("key_env"), s.KeyEnv)
	s.set(key("client_id"), s.ClientID)
	s.set(key("client_secret_env"), s.ClientSecretEnv)
	s.set(key("timeout"), s.timeout)
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		s.setEvenIfEmpty(key("env", name), s.Env[name])
	}
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		s.set(key("headers", name), s.Headers[name])
	}
}
