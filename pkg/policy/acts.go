package policy

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/llm"
)

// An act is one thing that a call would do, and what rules are matched against:
// a simple command, a file, or some other text such as an address.
type act struct {
	words []string
	paths []string // as named, then with links followed
	base  string   // for a rule's relative path
	text  string
	as    string // another tool whose rules apply too

	finding
	untrusted bool // it brings strangers' text to the model
}

// acts takes a call apart. subject is the call as the user should see it.
func (p *Policy) acts(ctx context.Context, call llm.ToolCall) (subject string, acts []act) {
	// A struct, so that keys are matched just as the tool will match them.
	var args struct {
		Command, Workdir, Data, Path, URL, Query, Name, Action any
		URLs                                                   []any
	}
	_ = json.Unmarshal(call.Arguments, &args)
	str := func(v any) string {
		s, _ := v.(string)
		return s
	}
	switch call.Name {
	case "terminal":
		return str(args.Command), p.script(ctx, str(args.Command), p.shell.Abs(cmp.Or(str(args.Workdir), ".")), true)
	case "process":
		// What is typed at a background shell is a command as much as any other.
		return string(call.Arguments), append(p.script(ctx, str(args.Data), p.shell.Dir(), false), act{text: str(args.Action)})
	case "read_file", "search_files", "write_file", "patch":
		path := cmp.Or(str(args.Path), ".")
		return path, []act{p.fileAct(ctx, path, call.Name == "write_file" || call.Name == "patch")}
	}
	for _, u := range args.URLs {
		acts = append(acts, act{text: fmt.Sprint(u)})
	}
	if acts == nil {
		acts = []act{{text: cmp.Or(str(args.Command), str(args.URL), str(args.Path), str(args.Query), str(args.Name), str(args.Action))}}
	}
	return string(call.Arguments), acts
}

func (p *Policy) fileAct(ctx context.Context, path string, writes bool) act {
	abs := p.shell.Abs(path)
	real, err := p.shell.Resolve(ctx, abs)
	a := act{paths: []string{abs, real}, base: p.start, as: "read_file"}
	if p.shell.Place() == "" {
		a.base = file.Resolve(p.start)
	}
	switch secrets := FindSecrets(p.home); {
	case err != nil:
		a.forbidden = err.Error()
	case secrets.Holds(abs), secrets.Holds(real):
		a.forbidden = "file tools do not touch secrets or keys"
	case !writes:
		a.untrusted = p.holdsUntrusted(abs) || p.isHome(abs)
	case isDisk(abs), isDisk(real):
		a.forbidden = overwritesDisk
	case p.isControl(abs), p.isControl(real):
		a.forbidden = "file tools do not write Hermes's own settings, jobs or records"
	case isSystemFile(abs), isSystemFile(real):
		a.danger = sensitiveFile
	case p.shell.SharesFiles():
		a.finding = p.checkKnowledge(a.paths, p.shell.Place() == "", p.holdsChanges())
	}
	if writes {
		a.as = "write_file"
	}
	return a
}

// isControl reports whether path is a part of some profile that an agent must
// not write directly, because it grants rights or holds Hermes's records.
func (p *Policy) isControl(path string) bool {
	if home.WithinAny(path, p.home.SettingsFiles()) {
		return true
	}
	homes := append(p.home.Profiles(), p.home.Root)
	// A profile that is not there yet would come to be with its first file.
	for _, profiles := range []string{filepath.Join(p.home.Root, "profiles"), file.Resolve(filepath.Join(p.home.Root, "profiles"))} {
		if rest, ok := strings.CutPrefix(path, profiles+"/"); ok {
			name, _, _ := strings.Cut(rest, "/")
			homes = append(homes, filepath.Join(p.home.Root, "profiles", name))
		}
	}
	for _, dir := range homes {
		parts := []string{
			"jobs", "agents", "toolbox", "journal", "proposals", "sessions", "var", "active_profile", "config.toml", ".git",
		}
		if dir != p.home.Dir {
			parts = append(parts, "SOUL.md", "memories", "skills", "rules")
		}
		for _, part := range parts {
			if home.WithinAny(path, []string{filepath.Join(dir, part), file.Resolve(filepath.Join(dir, part))}) {
				return !home.WithinAny(path, []string{p.home.ScratchDir(), file.Resolve(p.home.ScratchDir())})
			}
		}
	}
	return false
}

// isSystemFile reports whether writing path changes how the machine or the user's login behaves.
func isSystemFile(path string) bool { return home.WithinAny(path, systemFiles()) }

func systemFiles() []string {
	dirs := []string{
		"/etc", "/private/etc", "/boot", "/bin", "/sbin", "/lib", "/usr/bin", "/usr/sbin",
		"/usr/lib", "/var/spool/cron", "/proc/sys", "/sys",
		"/Library/LaunchAgents", "/Library/LaunchDaemons", "/Library/StartupItems", "/Library/Keychains", "/System",
	}
	dotfiles := []string{
		".ssh", ".bashrc", ".bash_profile", ".profile", ".zshrc", ".zprofile", ".zshenv",
		".config/systemd", ".config/autostart", ".bash_login", ".zlogin", ".config/fish", ".xprofile", "Library/LaunchAgents",
	}
	for _, name := range dotfiles {
		dirs = append(dirs, home.Expand("~/"+name), "~/"+name)
	}
	return dirs
}
