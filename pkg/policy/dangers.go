package policy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The built-in kinds of command that need approval.
const (
	bulkDeletion  = "bulk deletion"
	lostWork      = "discards work in git"
	permissions   = "loosens permissions"
	disks         = "writes to a disk"
	sql           = "destructive SQL"
	sensitiveFile = "writes a sensitive file"
	keychain      = "uses the keychain"
	services      = "stops services or processes"
	hiddenCode    = "runs code that cannot be seen"
	inlineCode    = "inline code that deletes or runs things"
	containers    = "stops or redirects containers"
	impersonation = "would pass for the user"
	unjournalled  = "changes what later prompts say, outside the journal"
	unparsable    = "cannot be parsed"
)

// A finding says why something needs approval, or why it is refused even with approval.
type finding struct {
	danger    string // the built-in kind
	forbidden string
	needsUser bool     // neither --yes nor the guardian can approve it
	knowledge []string // the paths that it would write outside the journal
}

const (
	overwritesDisk = "overwriting a disk is never done"
	wipesHome      = "wiping / or the home folder is never done"
)

func when(condition bool, s string) string {
	if condition {
		return s
	}
	return ""
}

func oneOf(s string, choices string) bool { return slices.Contains(strings.Fields(choices), s) }

func anyOf(args []string, choices string) bool {
	return slices.ContainsFunc(args, func(a string) bool { return oneOf(a, choices) })
}

// examine says what is dangerous about one simple command.
func (r *scriptWalker) examine(name string, args []string, in input) finding {
	switch {
	case strings.ContainsAny(name, "$`*?{") || name != "[" && name != "[[" && strings.Contains(name, "["):
		return finding{danger: hiddenCode}
	case isRemover(name):
		return r.checkRemoval(name, args, in)
	case strings.HasPrefix(name, "mkfs"), oneOf(name, "mke2fs mkswap wipefs blkdiscard"):
		return finding{danger: disks, forbidden: when(slices.ContainsFunc(args, isDisk), "formatting a disk is never done")}
	case isShell(name), oneOf(name, "source ."), isInterpreter(name):
		f := r.checkWrites(r.targets(name, args)...)
		f.danger = cmp.Or(checkInterpreter(name, args, in), f.danger)
		return f
	case oneOf(name, "psql mysql mariadb sqlite3 duckdb clickhouse-client sqlcmd"):
		return finding{danger: when(isDestructiveSQL(strings.Join(args, ";")+";"+in.text), sql)}
	}
	targets := r.targets(name, args)
	f := r.checkWrites(targets...)
	switch {
	case name == "find":
		return r.checkFind(args)
	case name == "git":
		return r.checkGit(args, in)
	case name == "rsync" && hasPrefixed(args, "--del") && !hasOption(args, "n", "--dry-run"):
		f.danger = bulkDeletion
		if files := operands(args); len(files) > 1 && strings.HasSuffix(files[0], "/") && r.wipesHome(files[len(files)-1]) {
			f.forbidden = wipesHome
		}
	case r.revertsWork(name, args, in):
		f.danger = lostWork
	case empties(name, args) && (r.bulk || r.erasesMany(targets...)):
		f.danger = bulkDeletion
	}
	f.danger = cmp.Or(f.danger, otherDanger(name, args))
	return f
}

func hasPrefixed(args []string, prefix string) bool {
	return slices.ContainsFunc(args, func(a string) bool { return strings.HasPrefix(a, prefix) })
}

func otherDanger(name string, args []string) string {
	switch name {
	case "chmod":
		return when(slices.ContainsFunc(args, worldWritable().MatchString), permissions)
	case "chown":
		toRoot := slices.ContainsFunc(args, func(a string) bool { return oneOf(strings.Split(a, ":")[0], "root 0") })
		return when(hasOption(args, "R", "--recursive") && toRoot, permissions)
	case "dd":
		return when(hasPrefixed(args, "of=") && !anyOf(args, "of=/dev/null of=/dev/stdout"), disks)
	case "fdisk", "sfdisk", "parted", "sgdisk":
		return when(!hasOption(args, "l", "--list"), disks)
	case "tar":
		return when(slices.Contains(args, "--remove-files"), bulkDeletion)
	case "dropdb":
		return sql
	case "redis-cli":
		return when(anyOf(strings.Fields(strings.ToLower(strings.Join(args, " "))), "flushall flushdb"), sql)
	case "systemctl", "service", "launchctl":
		return when(anyOf(args, "stop restart try-restart disable mask kill poweroff reboot halt unload bootout"), services)
	case "shutdown", "reboot", "halt", "poweroff", "killall", "killall5":
		return services
	case "kill":
		return when(len(args) > 1 && args[len(args)-1] == "-1" || slices.Contains(args, "$PPID"), services)
	case "pkill":
		forced := anyOf(args, "-9 -KILL -SIGKILL KILL --signal=KILL --signal=9")
		return when(forced || strings.Contains(strings.Join(args, " "), "hermes"), services)
	case "security": // the keychain of macOS
		return when(hasPrefixed(args, "find-") || hasPrefixed(args, "delete-") || hasPrefixed(args, "add-") || anyOf(args, "dump-keychain export"), keychain)
	case "crontab":
		return when(!hasOption(args, "l"), sensitiveFile)
	case "docker", "podman", "docker-compose":
		verbs := wrapper{valueOptions: "-H --host --context --url --connection"}.rest(args)
		global := args[:len(args)-len(verbs)]
		if i := slices.IndexFunc(verbs, func(a string) bool { return oneOf(a, "run exec build logs") }); i >= 0 {
			verbs = verbs[:i]
		}
		remote := hasOption(global, "H", "--host", "--context", "--url", "--remote", "--connection")
		return when(remote || anyOf(verbs, "stop kill restart rm prune down use"), containers)
	case "kubectl":
		return when(anyOf(args, "delete drain"), containers)
	case "unset", "env":
		line := strings.Join(args, " ")
		clearsEnv := name == "env" && anyOf(args, "-i - --ignore-environment")
		return when(strings.Contains(line, "HERMES_RUN") || clearsEnv && strings.Contains(line, "hermes-"), impersonation)
	}
	return ""
}

func isInterpreter(name string) bool {
	return oneOf(strings.TrimRight(name, "0123456789."), "python perl ruby node nodejs php lua deno bun")
}

// checkInterpreter judges a shell or an interpreter by where its program comes from.
func checkInterpreter(name string, args []string, in input) string {
	files := operands(args)
	inline := hasOption(args, "c") || isInterpreter(name) && hasOption(args, "eEpr", "--eval")
	fromStdin := !inline &&
		(len(files) == 0 || files[0] == "/dev/stdin" || len(args) > 0 && args[0] == "-" || isShell(name) && hasOption(args, "s"))
	switch {
	case fromStdin && in.piped && !hasOption(args, "V", "--version"), len(files) > 0 && strings.HasPrefix(files[0], "<("):
		return hiddenCode
	case !isInterpreter(name): // a shell's script is read like any other
		return ""
	case inline && len(files) > 0 && strings.HasPrefix(files[0], "$"):
		return hiddenCode
	}
	risky := inline && riskyCode().MatchString(strings.Join(args, " ")) || fromStdin && riskyCode().MatchString(in.text)
	return when(risky, inlineCode)
}

func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	worldWritable = pattern(`^0?[0-7]?[0-7][0-7][2367]$|(^|,)[ugo]*[oa][ugo]*[+=][rxXst]*w`)
	riskyCode     = pattern(`\b(rmtree|remove_tree|rm_rf?|rmSync|rmdir\w*|unlink\w*|os\.remove\w*|subprocess|child_process|popen|shell_exec|spawn\w*|__import__|socket)\b|(^|[^.\w])(exec|eval)\b|\b(system|execSync|execv\w*|rm) *(\( *[^) ]|["'])`)
	dropsData     = pattern(`(?i)\b(drop\s+(table|database|schema|column)|truncate\s+\w)`)
	deletes       = pattern(`(?i)\bdelete\s+from\b`)
)

func isDestructiveSQL(s string) bool {
	return slices.ContainsFunc(strings.Split(s, ";"), func(statement string) bool {
		return dropsData().MatchString(statement) ||
			deletes().MatchString(statement) && !strings.Contains(strings.ToLower(statement), "where")
	})
}
