package policy

import (
	"cmp"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
)

// keepDir returns the function that undoes any cd from here on, as the end of a subshell does.
func (r *scriptWalker) keepDir() (restore func()) {
	dir, dirIfCdFails := r.dir, r.dirIfCdFails
	return func() { r.dir, r.dirIfCdFails = dir, dirIfCdFails }
}

func (r *scriptWalker) changeDir(operand string) {
	to := r.oldDir
	if paths, _ := r.resolve(operand); operand != "-" && len(paths) > 0 {
		to = paths[0]
	} else if operand != "-" { // an empty word, for which cd goes home
		to = home.Expand("~")
	}
	r.oldDir, r.dir = r.dir, to
}

// cd follows that command. If its folder is not there yet, the script may go on in the old one.
func (r *scriptWalker) cd(args []string) {
	isOption := func(arg string) bool { return len(arg) > 1 && arg[0] == '-' }
	dirs := append([]string{"~"}, slices.DeleteFunc(slices.Clone(args), isOption)...)
	r.changeDir(dirs[len(dirs)-1])
	if r.dir == ownTemp || file.Exists(r.dir) {
		r.dirIfCdFails = ""
	} else if !r.stopsOnError {
		r.dirIfCdFails = cmp.Or(r.dirIfCdFails, r.oldDir)
	}
}

// andOr walks X && Y or X || Y, with which a script can keep a failed cd from doing harm.
func (r *scriptWalker) andOr(n *syntax.BinaryCmd, inputs map[*syntax.Stmt]input) {
	wasSure := r.dirIfCdFails == ""
	r.walk([]*syntax.Stmt{n.X}, inputs)
	ifXFails := r.dirIfCdFails
	if wasSure && (n.Op == syntax.AndStmt || endsScript(n.Y)) {
		r.dirIfCdFails = ""
	}
	r.walk([]*syntax.Stmt{n.Y}, inputs)
	if n.Op == syntax.AndStmt { // what follows the list runs in any case
		r.dirIfCdFails = cmp.Or(ifXFails, r.dirIfCdFails)
	}
}

// endsScript reports whether a statement is exit or return, or a group that ends in one.
func endsScript(s *syntax.Stmt) bool {
	switch c := s.Cmd.(type) {
	case *syntax.Block:
		return len(c.Stmts) > 0 && endsScript(c.Stmts[len(c.Stmts)-1])
	case *syntax.CallExpr:
		return len(c.Args) > 0 && oneOf(c.Args[0].Lit(), "exit return")
	}
	return false
}
