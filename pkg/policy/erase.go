package policy

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// maxNamedFiles is how many files a script may erase by name without asking. rm -I draws the same line.
const maxNamedFiles = 3

func isRemover(name string) bool { return oneOf(name, "rm unlink shred rimraf") }

func (r *scriptWalker) checkRemoval(name string, args []string, in input) finding {
	files, recursive := operands(args), name == "rimraf" || hasOption(args, "rR", "--recursive")
	if recursive && r.wipesHome(files...) || r.bulk && r.listsHome(in.from, recursive) {
		return finding{forbidden: wipesHome}
	}
	f := r.checkWrites(r.withGuardedBelow(files...)...)
	if r.bulk || (recursive || name == "shred" || r.erasesMany(files...)) && !r.isOwnTemp(files) {
		f.danger = bulkDeletion
	}
	return f
}

// erasesMany adds the operands to what the script deletes or empties, and reports whether that is now a bulk.
func (r *scriptWalker) erasesMany(operands ...string) bool {
	if len(operands) == 0 {
		return false
	}
	for _, operand := range operands {
		for _, path := range r.present(operand) {
			r.erased[path] = true
		}
	}
	if slices.ContainsFunc(operands, r.isMany) {
		return true
	}
	return len(r.erased) > maxNamedFiles && len(r.unignored(slices.Collect(maps.Keys(r.erased)))) > maxNamedFiles
}

// empties reports whether a program leaves nothing of what its targets held.
func empties(name string, args []string) bool {
	switch name {
	case "truncate":
		return true
	case "tee":
		return !hasOption(args, "a", "--append")
	case "cp", "install":
		return slices.Contains(args, "/dev/null")
	case "sed":
		if !hasOption(args, "i", "--in-place") {
			return false
		}
		scripts := editScripts(args)
		if hasOption(args, "n", "--quiet", "--silent") {
			return !strings.ContainsAny(strings.Join(scripts, ""), "pP")
		}
		return slices.ContainsFunc(scripts, dropsEveryLine().MatchString)
	}
	return false
}

// printsNothing recognises the commands with which people empty a file.
func printsNothing(command []string) bool {
	line := strings.TrimSpace(strings.Join(command, " "))
	return slices.Contains([]string{"", ":", "true", "echo", "echo -n", "printf", "cat /dev/null"}, line)
}

var dropsEveryLine = pattern(`^\s*((1, *\$|/\^?(\.\*?)?/)? *d|1?Q|s/\^?\.\*\$?//g?)[;\s]*$`)

// checkFind judges what find deletes.
func (r *scriptWalker) checkFind(args []string) finding {
	runsRemoval := slices.ContainsFunc(commandsIn("find", args), func(command []string) bool {
		return len(command) > 0 && isRemover(filepath.Base(command[0]))
	})
	if !runsRemoval && !slices.Contains(args, "-delete") {
		return finding{}
	}
	return finding{danger: bulkDeletion, forbidden: when(r.findsHome(args), wipesHome)}
}

// listsHome reports whether deleting the names that a command prints would empty the home folder.
func (r *scriptWalker) listsHome(command []string, recursive bool) bool {
	if len(command) > 0 && command[0] == "find" {
		return r.findsHome(command[1:])
	}
	return recursive && listsFolder(command) && r.wipesHome(".")
}

// listsFolder reports whether a command prints just the names in the current folder.
func listsFolder(command []string) bool {
	return len(command) > 0 && command[0] == "ls" && strings.Trim(strings.Join(command[1:], ""), "-aA1") == "" && len(operands(command)) == 1
}

// findsHome reports whether find goes through the home folder with nothing that picks files.
func (r *scriptWalker) findsHome(args []string) bool {
	for len(args) > 0 && oneOf(args[0], "-H -L -P") {
		args = args[1:]
	}
	first := slices.IndexFunc(args, func(a string) bool { return strings.HasPrefix(a, "-") || oneOf(a, "( !") })
	starts := slices.Clone(args[:max(first, 0)])
	if len(starts) == 0 {
		starts = []string{"."}
	}
	picks := anyOf(args, "-name -iname -path -ipath -regex -iregex -mtime -mmin -atime -ctime -newer -size -empty -user -xtype")
	return !picks && r.wipesHome(starts...)
}
