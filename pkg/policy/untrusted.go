package policy

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
)

// fetches reports whether a command brings text from the network to the model.
func fetches(name string, args []string) bool {
	switch {
	case oneOf(name, "curl wget http https xh aria2c lynx w3m links elinks gh glab ssh scp sftp nc ncat socat telnet ftp hermes-web"):
		return !hasOption(args, "", "--version", "--help")
	case name == "git":
		verbs := afterGitOptions(args)
		return len(verbs) > 0 && oneOf(verbs[0], "clone fetch pull")
	case oneOf(name, "echo printf grep rg sed awk"):
		return false
	}
	return slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "http://") || strings.Contains(arg, "https://") })
}

// readsUntrusted reports whether a command may print text that an earlier run had from strangers.
func (r *scriptWalker) readsUntrusted(name string, args []string) bool {
	files := operands(args)
	if slices.ContainsFunc(r.touched(files...), r.policy.holdsUntrusted) {
		return true
	}
	var entersHidden bool
	switch {
	case oneOf(name, "grep egrep fgrep") && hasOption(args, "rR", "--recursive", "--dereference-recursive"):
		entersHidden = true
	case name == "find": // whatever it is piped to may read what it finds
		return slices.ContainsFunc(r.touched(files...), r.policy.isHome)
	case oneOf(name, "rg ag"):
		entersHidden = hasOption(args, "u.", "--hidden")
	default:
		return false
	}
	if len(files) < 2 { // only the pattern
		files = []string{"."}
	}
	root := file.Resolve(r.policy.home.Root)
	return slices.ContainsFunc(r.touched(files...), func(dir string) bool {
		return r.policy.isHome(dir) || entersHidden && home.Within(root, dir)
	})
}

// isHome reports whether dir is the folder of some profile.
func (p *Policy) isHome(dir string) bool { return slices.Contains(p.homes(), file.Resolve(dir)) }

// homes returns the folders of all profiles, with links followed.
func (p *Policy) homes() (dirs []string) {
	for _, dir := range append(p.home.Profiles(), p.home.Root) {
		dirs = append(dirs, file.Resolve(dir))
	}
	return dirs
}

// holdsUntrusted reports whether reading path may bring back text that an earlier run, of any profile, had from strangers.
func (p *Policy) holdsUntrusted(path string) bool {
	path = file.Resolve(path)
	if home.Within(path, file.Resolve(p.home.Path("var", "state", "output", p.session))) {
		return false
	}
	return slices.ContainsFunc(p.homes(), func(dir string) bool {
		if home.Within(path, filepath.Join(dir, "sessions")) {
			log, err := file.Read(path, 256<<20)
			return bytes.Contains(log, []byte(`"type":"untrusted"`)) || err != nil && file.Exists(path) // as of a folder of logs
		}
		return slices.ContainsFunc([]string{"proposals", "var/state/output", "var/state/cron/jobs"}, func(part string) bool {
			return home.Within(path, filepath.Join(dir, part))
		})
	})
}

// BringsUntrusted reports whether a shell script fetches from the network, or reads what an earlier run did.
func (p *Policy) BringsUntrusted(ctx context.Context, script string) bool {
	return slices.ContainsFunc(p.script(ctx, script, p.shell.Dir(), true), func(a act) bool { return a.untrusted })
}
