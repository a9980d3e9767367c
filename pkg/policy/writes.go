package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/knowledge"
)

// targets returns the files that a program is told to change.
func (r *scriptWalker) targets(name string, args []string) []string {
	files := operands(args)
	switch name {
	case "tee", "truncate", "chmod", "chown", "ed", "ex", "sponge":
		return files
	case "sed", "perl", "ruby":
		if !hasOption(args, "i", "--in-place") || len(files) == 0 {
			return nil
		}
		scripts := editScripts(args)
		return slices.DeleteFunc(slices.Clone(files), func(f string) bool { return slices.Contains(scripts, f) })
	case "awk", "gawk":
		if len(files) > 2 && files[0] == "inplace" { // after -i, and before the program
			return files[2:]
		}
	case "patch":
		return files[:min(len(files), 1)]
	case "mv":
		return append(r.withGuardedBelow(files[:max(len(files)-1, 0)]...), r.destinations(name, args)...)
	case "cp", "ln", "install", "rsync", "scp":
		return r.destinations(name, args)
	case "sort", "shuf", "iconv", "pandoc", "gpg":
		return optionValues(args, 'o', "--output")
	case "curl":
		return slices.Concat(optionValues(args, 'o', "--output"), downloads(args, hasOption(args, "O", "--remote-name"), 0, "--output-dir"))
	case "wget":
		named := optionValues(args, 'O', "--output-document")
		return append(named, downloads(args, !hasOption(args, "O", "--output-document"), 'P', "--directory-prefix")...)
	case "tar", "bsdtar":
		if extracts(args) {
			return r.unpacked(optionValues(args, 'C', "--directory"))
		}
	case "unzip":
		if !hasOption(args, "lptvZ") {
			return r.unpacked(optionValues(args, 'd', "--directory"))
		}
	case "dd":
		var outputs []string
		for _, arg := range args {
			if path, ok := strings.CutPrefix(arg, "of="); ok {
				outputs = append(outputs, path)
			}
		}
		return outputs
	}
	return nil
}

// extracts reports whether tar is told to unpack. Its first argument needs no dash.
func extracts(args []string) bool {
	return hasOption(args, "x", "--extract") || len(args) > 0 && !strings.HasPrefix(args[0], "-") && strings.Contains(args[0], "x")
}

// editScripts returns the operands of a program like sed that say how to edit, and so are not files to edit.
func editScripts(args []string) []string {
	if scripts := slices.Concat(optionValues(args, 'e', "--expression"), optionValues(args, 'f', "--file")); len(scripts) > 0 {
		return scripts
	}
	files := operands(args)
	if len(files) > 2 && files[0] == "" { // the suffix in macOS's -i ''
		files = files[1:]
	}
	return files[:min(len(files), 1)]
}

// destinations returns where a program like cp puts its files: the last operand, or each of their names in it.
func (r *scriptWalker) destinations(name string, args []string) (all []string) {
	sources := operands(args)
	if len(sources) == 0 {
		return nil
	}
	last := sources[len(sources)-1]
	if dirs := optionValues(args, 't', "--target-directory"); len(dirs) > 0 && name != "rsync" { // whose -t keeps times
		last = dirs[0]
	}
	at := slices.Index(sources, last)
	if at >= 0 {
		sources = slices.Delete(sources, at, at+1)
	}
	info := r.stat(last)
	if info == nil || !info.IsDir() || len(sources) == 0 || hasOption(args, "T", "--no-target-directory") {
		all = r.withGuardedBelow(last)
	}
	if info != nil && !info.IsDir() {
		return all
	}
	for _, source := range sources {
		onlyContents := filepath.Base(source) == "." || name == "rsync" && strings.HasSuffix(source, "/")
		if onlyContents {
			all = append(all, r.withGuardedBelow(last)...)
			continue
		}
		for _, path := range r.touched(source) {
			all = append(all, r.withGuardedBelow(last+"/"+filepath.Base(path))...)
		}
	}
	return all
}

// downloads returns the files that addresses are saved as, if they keep their names. An option may choose the folder.
func downloads(args []string, keepsNames bool, short byte, long string) (paths []string) {
	dirs := append([]string{"."}, optionValues(args, short, long)...)
	for _, arg := range args {
		if keepsNames && strings.Contains(arg, "://") {
			paths = append(paths, filepath.Join(dirs[len(dirs)-1], filepath.Base(arg)))
		}
	}
	return paths
}

// unpacked returns what an archive may change. Unpacking in the current folder is everyday
// work even in the home folder, so only a folder that is named counts with all that is in it.
func (r *scriptWalker) unpacked(dirs []string) []string {
	if len(dirs) == 0 {
		return []string{"."}
	}
	return r.withGuardedBelow(dirs...)
}

// withGuardedBelow adds the guarded places that lie below the operands, for a program that writes whole folders.
func (r *scriptWalker) withGuardedBelow(operands ...string) []string {
	all := slices.Clone(operands)
	guarded := slices.Concat(systemFiles(), knowledge.Places(r.policy.home), r.policy.home.SettingsFiles())
	userHome := file.Resolve(home.Expand("~"))
	for _, dir := range r.touched(operands...) {
		// A folder such as /tmp or /var may happen to hold the home, and is not named for that.
		if real := file.Resolve(dir); real != "/" && real != userHome && home.Within(userHome, real) {
			continue
		}
		for _, place := range guarded {
			if home.Within(place, dir) {
				all = append(all, place)
			}
		}
	}
	return all
}

// checkRedirection judges the writing of a command's output to target.
func (r *scriptWalker) checkRedirection(command []string, op syntax.RedirOperator, target string) finding {
	f := r.checkWrites(target)
	_, isLoopVariable := r.loops[strings.Trim(target, "${}")]
	switch {
	case op == syntax.AppOut, op == syntax.AppAll:
	case printsCommitted(command) && r.putsCommitted(target):
		f.danger = lostWork
	case isLoopVariable && r.isMany(target), printsNothing(command) && (r.bulk || r.erasesMany(target)):
		f.danger = bulkDeletion
	}
	return f
}

// checkWrites returns the worst finding among the targets.
func (r *scriptWalker) checkWrites(targets ...string) finding {
	paths := r.touched(targets...)
	if len(paths) == 0 {
		return finding{}
	}
	f := r.policy.checkKnowledge(paths, false, r.held)
	credentials := r.policy.home.Credentials()
	isSensitive := func(path string) bool { return isSystemFile(path) || home.WithinAny(path, credentials) }
	switch {
	case slices.ContainsFunc(paths, isDisk):
		f.forbidden = overwritesDisk
	case slices.ContainsFunc(paths, r.policy.isControl):
		// Roles, jobs, settings and other profiles reach later prompts too.
		f.danger, f.needsUser = sensitiveFile, r.held
	case slices.ContainsFunc(paths, isSensitive):
		f.danger = sensitiveFile
	}
	return f
}

func isDisk(path string) bool {
	return slices.ContainsFunc(strings.Fields("sd hd vd xvd nvme mmcblk disk rdisk mapper/ dm- md"), func(kind string) bool {
		return strings.HasPrefix(path, "/dev/"+kind)
	})
}
