package policy

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
)

// words returns the arguments as the program will get them, where the script shows that.
func (r *scriptWalker) words(args []*syntax.Word) []string {
	var words []string
	for _, w := range args {
		if _, bare := w.Parts[0].(*syntax.ParamExp); bare && len(w.Parts) == 1 {
			words = append(words, strings.Fields(r.word(w))...)
		} else {
			words = append(words, r.word(w))
		}
	}
	return words
}

// word takes the quoting off w. Expansions with unknown values stay as written.
func (r *scriptWalker) word(w *syntax.Word) string {
	if w == nil {
		return ""
	}
	return r.parts(w.Parts, "")
}

func (r *scriptWalker) hereDocument(w *syntax.Word) string {
	if w == nil {
		return ""
	}
	return r.parts(w.Parts, "$`\n")
}

// parts joins the parts of a word. A backslash quotes what is in escapable, or anything if that is empty.
func (r *scriptWalker) parts(parts []syntax.WordPart, escapable string) string {
	var b strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(p.Value); i++ {
				if p.Value[i] == '\\' && i+1 < len(p.Value) &&
					(escapable == "" || strings.IndexByte(escapable, p.Value[i+1]) >= 0) {
					i++
				}
				b.WriteByte(p.Value[i])
			}
		case *syntax.SglQuoted:
			s := p.Value
			if unquoted, err := strconv.Unquote(`"` + s + `"`); p.Dollar && err == nil {
				s = unquoted
			} else if p.Dollar {
				s = "$'" + s + "'"
			}
			b.WriteString(s)
		case *syntax.DblQuoted:
			b.WriteString(r.parts(p.Parts, "$`\"\\\n"))
		default:
			b.WriteString(r.expansion(part))
		}
	}
	return b.String()
}

// expansion returns the value of a variable or a substitution if that can be told, and otherwise its source.
func (r *scriptWalker) expansion(part syntax.WordPart) string {
	var source strings.Builder
	_ = syntax.NewPrinter().Print(&source, part)
	name := strings.Trim(source.String(), "${}")
	if value, known := r.vars[name]; known {
		return value
	} else if name == "PWD" {
		return r.dir
	}
	switch p := part.(type) {
	case *syntax.ParamExp:
		if p.Exp == nil || p.Param == nil || r.computed[p.Param.Value] {
			break
		}
		value := cmp.Or(r.vars[p.Param.Value], r.policy.getenv(p.Param.Value))
		if p.Exp.Op == syntax.DefaultUnset || p.Exp.Op == syntax.DefaultUnsetOrNull {
			return cmp.Or(value, r.word(p.Exp.Word))
		} else if value != "" && (p.Exp.Op == syntax.ErrorUnset || p.Exp.Op == syntax.ErrorUnsetOrNull) {
			return value
		}
	case *syntax.CmdSubst:
		if len(p.Stmts) != 1 {
			break
		}
		first := r.words(firstOfPipe(p.Stmts[0]))
		if printsRevision(first) {
			return someRevision
		}
		if _, isAlone := p.Stmts[0].Cmd.(*syntax.CallExpr); isAlone {
			return cmp.Or(r.outputOf(first), source.String())
		}
	}
	return cmp.Or(source.String(), "$")
}

// firstOfPipe returns the words of the simple command with which a pipeline begins.
func firstOfPipe(s *syntax.Stmt) []*syntax.Word {
	if pipe, ok := s.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe {
		return firstOfPipe(pipe.X)
	}
	if call, ok := s.Cmd.(*syntax.CallExpr); ok {
		return call.Args
	}
	return nil
}

// outputOf returns what a command will print, or "" if that cannot be told.
func (r *scriptWalker) outputOf(words []string) string {
	switch {
	case len(words) == 0:
	case words[0] == "mktemp" && !hasOption(words, "u", "--dry-run"):
		return ownTemp
	case len(words) == 1 && words[0] == "pwd":
		return r.dir
	case listsFolder(words):
		return "*"
	case len(words) == 2 && oneOf(words[0], "dirname realpath") && !strings.ContainsAny(words[1], "$`"):
		if words[0] == "dirname" {
			return filepath.Dir(filepath.Clean(home.Expand(words[1])))
		}
		return file.Resolve(r.abs(words[1]))
	case len(words) == 2 && words[0] == "which", len(words) == 3 && words[0] == "command" && words[1] == "-v":
		return "/usr/bin/" + words[len(words)-1]
	}
	return ""
}
