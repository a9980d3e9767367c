package policy

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hermes/pkg/home"
)

// maxScriptDepth bounds scripts within scripts.
const maxScriptDepth = 8

// A scriptWalker walks a script and gathers every command in it, however deeply it
// is piped, substituted or wrapped.
type scriptWalker struct {
	ctx    context.Context
	policy *Policy
	held   bool // the journal would hold what the run learns

	dir          string
	oldDir       string // for cd -
	dirIfCdFails string // empty if no cd can have failed
	stopsOnError bool   // as after set -e

	loops    map[string][]string // the items of each array, and of the variable of each for loop
	computed map[string]bool     // variables whose value cannot be told
	inLoop   bool                // of those that run over a list that the script does not show
	vars     map[string]string   // those set to plain text so far
	bulk     bool                // the command is run over a list of files that the script does not show
	erased   map[string]bool     // the files that it has deleted or emptied by name
	copies   map[string]bool     // the files into which it has put a committed version
	depth    int
	acts     []act
}

// An input is what a command will find on its stdin.
type input struct {
	piped bool     // another command's output
	text  string   // as far as the script shows it
	from  []string // that command
}

// script returns the acts of a shell script. If it might be plain data instead,
// only commands that can be parsed count.
func (p *Policy) script(ctx context.Context, source, dir string, surelyScript bool) []act {
	r := p.newWalker(ctx, dir, p.holdsChanges())
	r.read(source)
	if !r.held && slices.ContainsFunc(r.acts, func(a act) bool { return a.untrusted }) { // it could write what it fetches
		r = p.newWalker(ctx, dir, true)
		r.read(source)
	}
	if !surelyScript {
		r.acts = slices.DeleteFunc(r.acts, func(a act) bool { return a.danger == unparsable })
	} else if len(r.acts) == 0 {
		r.acts = []act{{text: source}}
	}
	for i := range r.acts {
		r.acts[i].as = "terminal"
	}
	return r.acts
}

func (p *Policy) newWalker(ctx context.Context, dir string, held bool) *scriptWalker {
	return &scriptWalker{
		ctx: ctx, policy: p, held: held, dir: dir, oldDir: dir, loops: map[string][]string{}, computed: map[string]bool{},
		erased: map[string]bool{}, copies: map[string]bool{},
		vars: map[string]string{"HOME": home.Expand("~"), "HERMES_HOME": p.home.Dir},
	}
}

func (r *scriptWalker) read(source string) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil || r.depth >= maxScriptDepth {
		r.acts = append(r.acts, act{text: source, finding: finding{danger: unparsable}})
		return
	}
	r.depth++
	defer func() { r.depth-- }()
	r.walk(parsed.Stmts, map[*syntax.Stmt]input{})
}

func (r *scriptWalker) walk(statements []*syntax.Stmt, inputs map[*syntax.Stmt]input) {
	syntax.Walk(&syntax.File{Stmts: statements}, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Subshell:
			defer r.keepDir()()
			r.walk(n.Stmts, inputs)
			return false
		case *syntax.CmdSubst:
			defer r.keepDir()()
			r.walk(n.Stmts, inputs)
			return false
		case *syntax.WhileClause:
			r.inLoop = true
		case *syntax.BinaryCmd:
			if n.Op == syntax.AndStmt || n.Op == syntax.OrStmt {
				r.andOr(n, inputs)
				return false
			}
			r.pipe(n, inputs)
		case *syntax.Stmt:
			r.statement(n, inputs[n])
		case *syntax.ForClause:
			if loop, ok := n.Loop.(*syntax.WordIter); ok {
				r.forget(loop.Name.Value)
				r.loop(loop.Name.Value, r.words(loop.Items))
			}
		case *syntax.FuncDecl:
			if n.Name != nil && forksItself(n) {
				r.acts = append(r.acts, act{text: n.Name.Value, finding: finding{forbidden: "a fork bomb is never run"}})
			}
		}
		return true
	})
}

func (r *scriptWalker) forget(variable string) {
	delete(r.vars, variable)
	delete(r.loops, variable)
	r.computed[variable] = true
}

func (r *scriptWalker) loop(variable string, items []string) {
	if len(items) == 0 { // it runs over the arguments
		r.inLoop = true
		return
	}
	r.loops[variable] = items
	r.inLoop = r.inLoop || slices.ContainsFunc(items, func(item string) bool { return strings.Contains(item, "$(") })
}

// pipe notes that everything on the right of a pipe may read from the left.
func (r *scriptWalker) pipe(n *syntax.BinaryCmd, inputs map[*syntax.Stmt]input) {
	in := input{piped: true}
	if left, ok := n.X.Cmd.(*syntax.CallExpr); ok {
		in.from = r.words(left.Args)
		in.text = strings.Join(in.from, " ")
	}
	syntax.Walk(n.Y, func(node syntax.Node) bool {
		if s, ok := node.(*syntax.Stmt); ok {
			inputs[s] = in
		}
		return true
	})
}

func (r *scriptWalker) statement(s *syntax.Stmt, in input) {
	var words []string
	if call, ok := s.Cmd.(*syntax.CallExpr); ok {
		words = r.words(call.Args)
	}
	for _, redirect := range s.Redirs {
		switch target := r.word(redirect.Word); redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			in = input{text: r.hereDocument(redirect.Hdoc)}
		case syntax.WordHdoc:
			in = input{text: target}
		case syntax.RdrIn, syntax.DplIn:
			in.piped = strings.HasPrefix(target, "<(")
		default:
			if _, err := strconv.Atoi(target); target != "/dev/null" &&
				(redirect.Op != syntax.DplOut || err != nil && target != "-") {
				r.add(act{words: []string{">", target}}, r.checkRedirection(words, redirect.Op, target))
			}
		}
	}
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		r.assign(c.Assigns)
		r.command(words, in)
	case *syntax.DeclClause:
		r.assign(c.Args)
	}
}

func (r *scriptWalker) assign(assigns []*syntax.Assign) {
	for _, a := range assigns {
		if a.Name == nil || a.Naked {
			continue
		}
		name, value := a.Name.Value, r.word(a.Value)
		r.vars[name] = value
		if a.Append || a.Array != nil {
			r.forget(name)
		}
		if a.Array != nil {
			for _, element := range a.Array.Elems {
				r.loops[name] = append(r.loops[name], r.word(element.Value))
			}
		}
		// Variables in capitals, such as PATH, change what an allowed program does.
		if name == strings.ToUpper(name) {
			danger := when(name == "HERMES_RUN", impersonation) + when(name == "DOCKER_HOST", containers)
			r.add(act{words: []string{name + "=" + value}}, finding{danger: danger})
		}
	}
}

func (r *scriptWalker) add(a act, f finding) {
	a.finding = f
	r.acts = append(r.acts, a)
}

// command adds a simple command and whatever it runs in turn.
func (r *scriptWalker) command(words []string, in input) {
	if len(words) == 0 {
		return
	}
	name, args := strings.ToLower(filepath.Base(words[0])), words[1:]
	untrusted := fetches(name, args) && !r.policy.rights.NoNetwork || r.readsUntrusted(name, args)
	r.add(act{words: words, untrusted: untrusted}, r.examine(name, args, in))
	switch name {
	case "cd", "pushd":
		r.cd(args)
	case "set":
		r.stopsOnError = hasOption(args, "e") || r.stopsOnError && !slices.Contains(args, "+e")
	case "popd":
		r.changeDir("-")
	case "read", "printf":
		for _, variable := range args {
			r.forget(variable)
		}
	case "unset":
		for _, variable := range args {
			r.vars[variable] = ""
		}
	}
	if !oneOf(name, "eval builtin command") {
		defer r.keepDir()() // what it runs is another process
	}
	for _, dir := range foldersOf(name, args) {
		r.changeDir(dir)
	}
	if !r.bulk && oneOf(name, "xargs find fd fdfind parallel") {
		r.bulk = true
		defer func() { r.bulk = false }()
	}
	for _, script := range scriptsIn(name, args, in) {
		r.read(script)
	}
	for _, inner := range commandsIn(name, args) {
		r.command(inner, in)
	}
}

// forksItself reports whether a function pipes into itself or starts itself in the background.
func forksItself(f *syntax.FuncDecl) (found bool) {
	calls := func(s *syntax.Stmt) bool {
		c, ok := s.Cmd.(*syntax.CallExpr)
		return ok && len(c.Args) == 1 && c.Args[0].Lit() == f.Name.Value
	}
	syntax.Walk(f.Body, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.BinaryCmd:
			found = found || n.Op == syntax.Pipe && calls(n.X) && calls(n.Y)
		case *syntax.Stmt:
			found = found || n.Background && calls(n)
		}
		return !found
	})
	return found
}
