package policy

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/gitignore"
)

// ownTemp stands for what mktemp prints. No other file is below it.
const ownTemp = "/tmp/mktemp.XXXXXX"

// maxMatches bounds the files of one wildcard that are looked at.
const maxMatches = 1000

// resolve returns the paths that an operand stands for, as far as that can be told
// before the script runs. Wildcards stay. known is false if a part is computed.
func (r *scriptWalker) resolve(operand string) (paths []string, known bool) {
	known = !strings.Contains(operand, "$(") && !strings.Contains(operand, "`")
	spellings := []string{operand}
	for name, items := range r.loops {
		var expanded []string
		for _, s := range spellings {
			for _, item := range items {
				expanded = append(expanded, strings.NewReplacer("${"+name+"}", item, "${"+name+"[@]}", item, "$"+name, item).Replace(s))
			}
		}
		spellings = slices.Compact(expanded[:min(len(expanded), maxMatches)])
	}
	for _, s := range spellings {
		s = os.Expand(s, func(name string) string {
			if r.computed[name] || !home.IsVariableName(name) {
				known = false
				return "$" + name
			}
			return r.policy.getenv(name)
		})
		known = known && !strings.Contains(s, "$(")
		for _, alternative := range expandBraces(s) {
			if alternative == "" {
				continue
			}
			paths = append(paths, r.abs(alternative))
			if r.dirIfCdFails != "" && !filepath.IsAbs(home.Expand(alternative)) {
				paths = append(paths, filepath.Join(r.dirIfCdFails, alternative))
			}
		}
	}
	return paths, known
}

var letterRange, numberRange = pattern(`\{(\pL)\.\.(\pL)\}`), pattern(`\{\d+\.\.[\d.]+\}`)

// expandBraces turns a/{b,c} into a/b and a/c. A range, which may be vast, becomes a wildcard.
func expandBraces(s string) []string {
	if strings.Contains(s, "{") {
		s = letterRange().ReplaceAllString(s, "[$1-$2]")
		s = numberRange().ReplaceAllString(s, "[0-9]*")
	}
	before, rest, _ := strings.Cut(s, "{")
	list, after, closed := strings.Cut(rest, "}")
	if !closed || !strings.Contains(list, ",") {
		return []string{s}
	}
	var all []string
	for item := range strings.SplitSeq(list, ",") {
		all = append(all, before+item+after)
	}
	return all
}

func (r *scriptWalker) abs(path string) string {
	path = home.Expand(path)
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(r.dir, path)
}

// touched returns all that the operands may name: each path as written, the files that it matches, and where links lead.
func (r *scriptWalker) touched(operands ...string) (all []string) {
	for _, operand := range operands {
		paths, _ := r.resolve(operand)
		for _, path := range paths {
			for _, match := range append(r.matches(path), path) {
				all = append(all, match, file.Resolve(match))
			}
		}
	}
	return all
}

func hasWildcard(path string) bool { return strings.ContainsAny(path, "*?[") }

// matches returns the files that a wildcard matches on this machine.
func (r *scriptWalker) matches(pattern string) []string {
	if !hasWildcard(pattern) || r.remote() {
		return nil
	}
	found, _ := filepath.Glob(pattern) // a bad pattern matches nothing in the shell either
	return found[:min(len(found), maxMatches)]
}

// remote reports whether the script's files cannot be looked at from here.
func (r *scriptWalker) remote() bool { return r.policy.shell.Place() != "" }

func (r *scriptWalker) stat(operand string) fs.FileInfo {
	if paths, _ := r.resolve(operand); len(paths) == 1 {
		info, _ := os.Stat(paths[0])
		return info
	}
	return nil
}

// isEverything reports whether a name, such as * or *.*, picks files by no real part of their names.
func isEverything(name string) bool { return hasWildcard(name) && strings.Trim(name, "*?.[]!^") == "" }

// isMany reports whether an operand stands for a list of files, not all of which can be made again.
func (r *scriptWalker) isMany(operand string) bool {
	paths, known := r.resolve(operand)
	if !known {
		return strings.Contains(operand, "$(") || r.inLoop
	}
	if len(expandBraces(operand)) > 1 && len(r.unignored(r.present(operand))) > 1 {
		return true
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		if !hasWildcard(path) || home.Within(path, ownTemp) {
			return false
		}
		return isEverything(filepath.Base(path)) || r.remote() || len(r.unignored(r.matches(path))) > 0
	})
}

// present returns the files that an operand names outright, without those that are surely not there.
func (r *scriptWalker) present(operand string) []string {
	paths, _ := r.resolve(operand)
	return slices.DeleteFunc(paths, func(path string) bool { return !r.remote() && !file.Exists(path) })
}

// unignored leaves out the files that git ignores, as it does what a build makes.
func (r *scriptWalker) unignored(paths []string) []string {
	rules := map[string]gitignore.Rules{}
	var ignored func(path string, isDir bool) bool
	ignored = func(path string, isDir bool) bool {
		dir := filepath.Dir(path)
		if _, read := rules[dir]; !read {
			rules[dir] = gitignore.Above(r.ctx, dir).Enter(dir)
		}
		return rules[dir].Ignore(path, isDir) || len(rules[dir]) > 0 && dir != path && ignored(dir, true)
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return ignored(path, false) })
}

// isOwnTemp reports whether all that the operands name was made by the script's own mktemp.
func (r *scriptWalker) isOwnTemp(operands []string) bool {
	for _, operand := range operands {
		paths, known := r.resolve(operand)
		if !known || len(paths) == 0 || slices.ContainsFunc(paths, func(path string) bool { return !home.Within(path, ownTemp) }) {
			return false
		}
	}
	return len(operands) > 0
}

// wipesHome reports whether emptying what the operands name would empty the home folder.
func (r *scriptWalker) wipesHome(operands ...string) bool {
	userHome := file.Resolve(home.Expand("~"))
	for _, operand := range operands {
		paths, _ := r.resolve(operand)
		for _, path := range paths {
			followsLink := strings.HasSuffix(operand, "/")
			if isEverything(filepath.Base(path)) {
				path, followsLink = filepath.Dir(path), true
			}
			for _, match := range append(r.matches(path), path) {
				real := filepath.Join(file.Resolve(filepath.Dir(match)), filepath.Base(match))
				if followsLink {
					real = file.Resolve(match)
				}
				if home.Within(userHome, real) || match == home.Expand("~") {
					return true
				}
			}
		}
	}
	return false
}
