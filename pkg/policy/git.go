package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"hermes/pkg/internal/gitignore"
)

// checkGit judges a git command in the folder that its options name.
func (r *scriptWalker) checkGit(all []string, in input) (f finding) {
	args := afterGitOptions(all)
	if len(args) == 0 {
		return finding{}
	}
	defer r.keepDir()()
	for _, dir := range optionValues(all[:len(all)-len(args)], 'C', "--work-tree") {
		r.changeDir(dir)
	}
	verb, args := args[0], args[1:]
	switch verb {
	case "clone":
		f = r.checkWrites(cloneFolder(args))
	case "mv":
		f = r.checkWrites(r.targets("mv", args)...)
	}
	if r.losesWork(verb, args, in) {
		f.danger = lostWork
	}
	return f
}

func afterGitOptions(args []string) []string {
	return wrapper{valueOptions: "-C -c --git-dir --work-tree"}.rest(args)
}

// cloneFolder returns the folder that git clone makes: its last operand, or else the repository's name.
func cloneFolder(args []string) string {
	files := operands(wrapper{valueOptions: "-b -c -o -j --branch --config --origin --jobs --depth --filter"}.rest(args))
	switch len(files) {
	case 0:
		return ""
	case 1:
		return strings.TrimSuffix(filepath.Base(files[0]), ".git")
	}
	return files[len(files)-1]
}

// losesWork reports whether a git command throws away work that may exist nowhere else.
func (r *scriptWalker) losesWork(verb string, args []string, in input) bool {
	switch verb {
	case "reset":
		return hasOption(args, "", "--hard", "--merge")
	case "clean", "prune": // a setting can spare clean its --force
		return !hasOption(args, "nh", "--dry-run", "--help")
	case "push":
		return hasOption(args, "fd", "--force", "--delete", "--mirror") ||
			slices.ContainsFunc(args, func(a string) bool { return strings.HasPrefix(a, "+") || strings.HasPrefix(a, ":") })
	case "checkout":
		makesBranch := hasOption(args, "bB", "--orphan")
		return hasOption(args, "fp", "--force", "--patch") || !makesBranch && r.namesWork(args, slices.Contains(args, "--"))
	case "restore":
		onlyIndex := hasOption(args, "S", "--staged") && !hasOption(args, "W", "--worktree")
		return !onlyIndex && (hasOption(args, "p", "--patch") || r.namesWork(args, true))
	case "switch", "checkout-index":
		return hasOption(args, "f", "--force", "--discard-changes")
	case "rm", "mv":
		return hasOption(args, "f", "--force") && !hasOption(args, "n", "--cached", "--dry-run")
	case "read-tree":
		return hasOption(args, "u") && hasOption(args, "", "--reset")
	case "worktree", "submodule":
		return anyOf(args, "remove deinit update") && hasOption(args, "f", "--force")
	case "branch":
		return hasOption(args, "D") || hasOption(args, "d", "--delete") && hasOption(args, "f", "--force")
	case "apply":
		return reverses(args, in) && !hasOption(args, "", "--cached", "--check")
	case "reflog":
		return anyOf(args, "expire delete") && !hasOption(args, "n", "--dry-run")
	case "update-ref":
		return hasOption(args, "d")
	case "stash":
		return len(args) > 0 && oneOf(args[0], "clear drop")
	}
	return false
}

// namesWork reports whether an operand names files that are there, and so may have
// changes. Unless surelyPaths, it may be a branch.
func (r *scriptWalker) namesWork(args []string, surelyPaths bool) bool {
	return r.bulk || hasOption(args, "", "--pathspec-from-file") || slices.ContainsFunc(operands(args), func(operand string) bool {
		_, known := r.resolve(operand)
		isPattern := operand == "." || strings.HasPrefix(operand, ":") || hasWildcard(operand)
		return isPattern || r.stat(operand) != nil || r.isMany(operand) || surelyPaths && (!known || r.remote())
	})
}

// revertsWork reports whether a program other than git puts a committed version in the place of work.
func (r *scriptWalker) revertsWork(name string, args []string, in input) bool {
	files := operands(args)
	switch name {
	case "patch":
		return reverses(args, in) && !hasOption(args, "", "--dry-run")
	case "tee", "sponge":
		return printsCommitted(in.from) && !hasOption(args, "a", "--append") && slices.ContainsFunc(files, r.putsCommitted)
	case "cp", "mv":
		isCopy := len(files) > 1 && r.copies[r.abs(files[0])]
		return isCopy && slices.ContainsFunc(r.destinations(name, args), r.putsCommitted)
	case "tar", "bsdtar":
		verb, _ := gitVerb(in.from)
		folders := append([]string{"."}, optionValues(args, 'C', "--directory")...)
		return verb == "archive" && extracts(args) && r.isWork(folders[len(folders)-1])
	}
	return false
}

// reverses reports whether a program that applies a diff takes its changes back.
func reverses(args []string, in input) bool {
	verb, diffArgs := gitVerb(in.from)
	return hasOption(args, "R", "--reverse") || verb == "diff" && slices.Contains(diffArgs, "-R")
}

// someRevision stands for the name of a commit that a command prints.
const someRevision = "REVISION"

// printsRevision tells the likes of git describe from commands that may print the names of files.
func printsRevision(command []string) bool {
	verb, args := gitVerb(command)
	return oneOf(verb, "branch tag describe merge-base rev-list symbolic-ref") || verb == "rev-parse" && slices.Contains(args, "HEAD")
}

// gitVerb returns the subcommand and its arguments, if the command is git.
func gitVerb(command []string) (verb string, args []string) {
	if len(command) == 0 || filepath.Base(command[0]) != "git" {
		return "", nil
	}
	if args = afterGitOptions(command[1:]); len(args) == 0 {
		return "", nil
	}
	return args[0], args[1:]
}

// printsCommitted recognises the likes of git show HEAD:main.c.
func printsCommitted(command []string) bool {
	verb, args := gitVerb(command)
	return oneOf(verb, "show cat-file") && slices.ContainsFunc(operands(args), func(object string) bool { return strings.Contains(object, ":") })
}

// putsCommitted notes that target gets a committed version of a file, and reports whether that replaces work.
func (r *scriptWalker) putsCommitted(target string) bool {
	r.copies[r.abs(target)] = true
	return r.bulk || r.isMany(target) || r.isWork(target)
}

// isWork reports whether an operand names something that is in a repository, and not ignored there.
func (r *scriptWalker) isWork(operand string) bool {
	return slices.ContainsFunc(r.unignored(r.present(operand)), func(path string) bool { return r.remote() || gitignore.Top(path) != "" })
}
