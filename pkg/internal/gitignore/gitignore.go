// Package gitignore says which files git would ignore.
package gitignore

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/text"
)

// A rule is one line of a .gitignore. The rules are matched here because git
// ls-files needs a repository, and go-git's matcher differs from git on negations.
type rule struct {
	dir      string // with a final slash
	glob     string
	anchored bool // matches the path from dir, not just the name
	dirsOnly bool
	negated  bool
}

// Rules are in rising order of precedence.
type Rules []rule

// Above returns the rules that dir inherits if it is in a repository: the
// user's global excludes, the repository's own, and those of the folders above dir.
func Above(ctx context.Context, dir string) Rules {
	top := Top(dir)
	if top == "" {
		return nil
	}
	var parents []string
	for parent := dir; parent != top; {
		parent = filepath.Dir(parent)
		parents = append(parents, parent)
	}
	rules := Rules{}.read(top, excludesFile(ctx, top))
	rules = rules.read(top, filepath.Join(top, ".git", "info", "exclude"))
	for _, parent := range slices.Backward(parents) {
		rules = rules.Enter(parent)
	}
	return rules
}

// Top returns the top folder of the repository that path is in, or "" if it is in none.
func Top(path string) string {
	for ; ; path = filepath.Dir(path) {
		if _, err := os.Lstat(filepath.Join(path, ".git")); err == nil {
			return path
		}
		if path == filepath.Dir(path) {
			return ""
		}
	}
}

// excludesFile returns the path of the global excludes for the repository at top.
// It asks git, which knows every config file and include. Unlike ls-files, git
// config runs no program that a repository's settings name, such as core.fsmonitor.
func excludesFile(ctx context.Context, top string) string {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second) // an included file may be a named pipe
	defer cancel()
	out, err := exec.CommandContext(ctx, "git", "-C", top, "config", "--path", "--get", "core.excludesFile").Output()
	if err != nil { // it is not set, or there is no git
		return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home.Expand("~/.config")), "git", "ignore")
	}
	path := strings.TrimSuffix(string(out), "\n")
	if !filepath.IsAbs(path) {
		path = filepath.Join(top, path)
	}
	return path
}

// Enter drops the rules of folders that the walk has left, and adds those of dir.
func (rules Rules) Enter(dir string) Rules {
	rules = slices.DeleteFunc(slices.Clone(rules), func(r rule) bool { return !strings.HasPrefix(dir+"/", r.dir) })
	return rules.read(dir, filepath.Join(dir, ".gitignore"))
}

func (rules Rules) read(dir, path string) Rules {
	b, _ := file.Read(path, 1<<20) // most folders have none
	source := text.Decode(b)
	for line := range strings.SplitSeq(source, "\n") {
		if !strings.HasSuffix(line, `\ `) {
			line = strings.TrimRight(line, " ")
		}
		if line == "" || line[0] == '#' {
			continue
		}
		r := rule{dir: strings.TrimSuffix(dir, "/") + "/"}
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.dirsOnly = strings.CutSuffix(line, "/")
		r.anchored = strings.Contains(line, "/")
		if strings.HasSuffix(line, "/**") {
			line += "/*" // all that is inside, but not the folder itself
		}
		r.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(line, "/"))
		rules = append(rules, r)
	}
	return rules
}

// Ignore reports whether a file or folder is ignored. It does not look at the folders above it.
func (rules Rules) Ignore(path string, isDir bool) bool {
	for _, r := range slices.Backward(rules) {
		rest, inside := strings.CutPrefix(path, r.dir)
		if !r.anchored {
			rest = filepath.Base(rest)
		}
		if inside && (isDir || !r.dirsOnly) && doublestar.MatchUnvalidated(r.glob, rest) {
			return !r.negated
		}
	}
	return false
}

// Tracked returns the files below dir that its repository tracks although a
// rule ignores them, and the folders that lead to them. It is empty outside a repository.
func Tracked(ctx context.Context, dir string) map[string]bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	// A repository's fsmonitor setting names a program, which must not run.
	out, _ := exec.CommandContext(ctx, "git", "-C", dir, "-c", "core.fsmonitor=false",
		"ls-files", "-z", "--cached", "--ignored", "--exclude-standard").Output()
	tracked := map[string]bool{}
	for name := range strings.FieldsFuncSeq(string(out), func(r rune) bool { return r == 0 }) {
		for path := filepath.Join(dir, name); len(path) > len(dir); path = filepath.Dir(path) {
			tracked[path] = true
		}
	}
	return tracked
}
