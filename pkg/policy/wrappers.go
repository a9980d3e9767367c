package policy

import (
	"slices"
	"strings"
)

// A wrapper is a program that runs the command that follows its own arguments.
type wrapper struct {
	valueOptions string // its options that take a value
	operands     int    // of its own, before the command
	joins        bool   // the rest is joined and given to a shell
}

func wrapperOf(name string) (wrapper, bool) {
	switch name {
	case "sudo", "doas":
		return wrapper{valueOptions: "-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir"}, true
	case "env":
		return wrapper{valueOptions: "-u -C --unset --chdir"}, true
	case "xargs":
		return wrapper{valueOptions: "-a -d -E -I -L -n -P -s --max-args --max-procs --delimiter --arg-file"}, true
	case "nice", "ionice", "stdbuf", "time", "exec":
		return wrapper{valueOptions: "-n -c -i -o -e -f -a"}, true
	case "npx", "bunx":
		return wrapper{valueOptions: "-p --package"}, true
	case "nohup", "setsid", "command", "builtin", "busybox", "unbuffer", "chronic", "caffeinate":
		return wrapper{}, true
	case "timeout", "flock", "chroot", "taskset":
		return wrapper{valueOptions: "-k -s -w -E --signal --kill-after", operands: 1}, true
	case "watch", "parallel":
		return wrapper{valueOptions: "-n -j -P -S --interval --jobs", joins: true}, true
	case "ssh":
		return wrapper{valueOptions: "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w", operands: 1, joins: true}, true
	}
	return wrapper{}, false
}

// rest returns what follows the wrapper's own arguments.
func (w wrapper) rest(args []string) []string {
	for operands := w.operands; len(args) > 0; args = args[1:] {
		switch arg := args[0]; {
		case slices.Contains(strings.Fields(w.valueOptions), arg) && len(args) > 1:
			args = args[1:]
		case strings.HasPrefix(arg, "-"), strings.Contains(arg, "=") && !strings.ContainsAny(strings.Split(arg, "=")[0], " /"):
		case operands > 0:
			operands--
		default:
			return args
		}
	}
	return nil
}

// commandsIn returns the commands that a program is told to run.
func commandsIn(name string, args []string) [][]string {
	if name == "find" {
		var commands [][]string
		for i, arg := range args {
			if arg == "-exec" || arg == "-execdir" || arg == "-ok" || arg == "-okdir" {
				inner := args[i+1:]
				if end := slices.IndexFunc(inner, func(a string) bool { return a == ";" || a == "+" }); end >= 0 {
					inner = inner[:end]
				}
				commands = append(commands, inner)
			}
		}
		return commands
	}
	if i := slices.IndexFunc(args, func(a string) bool { return oneOf(a, "-x -X --exec --exec-batch") }); i >= 0 && oneOf(name, "fd fdfind") {
		return [][]string{args[i+1:]}
	}
	w, ok := wrapperOf(name)
	if !ok || w.joins && name != "parallel" || name == "command" && len(args) > 0 && strings.EqualFold(args[0], "-v") {
		return nil
	}
	return [][]string{w.rest(args)}
}

// foldersOf returns the folders that a wrapper changes to before it runs its command.
func foldersOf(name string, args []string) []string {
	w, _ := wrapperOf(name)
	own := args[:len(args)-len(w.rest(args))]
	switch name {
	case "env":
		return optionValues(own, 'C', "--chdir")
	case "sudo":
		return optionValues(own, 'D', "--chdir")
	}
	return nil
}

func isShell(name string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh", "ash", "fish", "csh", "tcsh"}, name)
}

// scriptsIn returns the shell scripts that a program is given as text.
func scriptsIn(name string, args []string, in input) []string {
	w, _ := wrapperOf(name)
	switch {
	case name == "eval" && !isShellSetup(args), w.joins && name != "ssh":
		return []string{strings.Join(w.rest(args), " ")}
	case name == "ssh":
		return []string{strings.Join(w.rest(args), " "), when(!in.piped && len(w.rest(args)) == 0, in.text)}
	case name == "git" && slices.Contains(args, "submodule") && slices.Contains(args, "foreach"):
		return []string{strings.Join(wrapper{}.rest(args[slices.Index(args, "foreach")+1:]), " ")}
	case name == "trap" && len(args) > 1 && args[0] != "-":
		return args[:1]
	case name == "alias":
		var bodies []string
		for _, arg := range args {
			_, body, _ := strings.Cut(arg, "=")
			bodies = append(bodies, body)
		}
		return bodies
	case name == "env":
		return optionValues(args, 'S', "--split-string")
	case name == "su", name == "runuser", name == "flock", name == "script":
		return optionValues(args, 'c', "--command")
	case isShell(name):
		if script := optionValues(args, 'c', "--command"); script != nil || in.piped {
			return script
		}
		return []string{in.text}
	}
	return nil
}

// optionValues returns the operand after each use of an option, which may be one of a bundle such as -lc.
func optionValues(args []string, short byte, long string) (values []string) {
	for i, arg := range args {
		if value, ok := strings.CutPrefix(arg, long+"="); ok {
			values = append(values, value)
		} else if arg == long || isBundle(arg) && strings.IndexByte(arg, short) > 0 {
			if rest := operands(args[i+1:]); len(rest) > 0 {
				values = append(values, rest[0])
			}
		}
	}
	return values
}

// isShellSetup recognises the likes of eval "$(ssh-agent)" and eval "$(pyenv init -)".
func isShellSetup(args []string) bool {
	inner, ok := strings.CutPrefix(strings.Join(args, " "), "$(")
	words := strings.Fields(strings.TrimSuffix(inner, ")"))
	return ok && len(words) > 0 && !strings.ContainsAny(inner, "|;&$") &&
		(words[0] == "ssh-agent" ||
			len(words) > 1 && slices.Contains([]string{"init", "env", "shellenv", "hook", "activate", "shell.bash"}, words[1]))
}

func isBundle(arg string) bool { return len(arg) > 1 && arg[0] == '-' && arg[1] != '-' }

func operands(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(a string) bool { return strings.HasPrefix(a, "-") })
}

// hasOption reports whether args has one of the short options, alone or in a
// bundle, or one of the long ones, which GNU programs accept abbreviated.
func hasOption(args []string, short string, long ...string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.ContainsFunc(args, func(arg string) bool {
		arg, _, _ = strings.Cut(arg, "=")
		return isBundle(arg) && strings.ContainsAny(arg[1:], short) ||
			len(arg) > 2 && slices.ContainsFunc(long, func(l string) bool { return strings.HasPrefix(l, arg) })
	})
}
