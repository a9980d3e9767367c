package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"hermes/pkg/home"
	"hermes/pkg/policy"
)

type searchArgs struct {
	Pattern, Target, Path  string
	Glob                   string `json:"file_glob"`
	Mode                   string `json:"output_mode"`
	Limit, Offset, Context int
}

// A page collects the results between an offset and a limit.
type page struct {
	strings.Builder
	offset, limit, seen int
}

var errPageFull = errors.New("page full")

func (p *page) add(result string) error {
	if p.seen++; p.seen-p.offset > p.limit {
		fmt.Fprintf(p, "[there are more; go on with offset=%d]\n", p.seen-1)
		return errPageFull
	}
	if p.seen > p.offset {
		p.WriteString(result + "\n")
	}
	return nil
}

func (t *tools) search(ctx context.Context, args searchArgs) (string, error) {
	byName := args.Target == "files" || args.Target == "find"
	if byName {
		if args.Glob = args.Pattern; !strings.ContainsAny(args.Glob, "*?[{/") {
			args.Glob = "*" + args.Glob + "*"
		}
		args.Pattern = ""
	}
	pattern, err := regexp.Compile("(?m)" + args.Pattern)
	if err != nil {
		return "", fmt.Errorf("%w; escape it with \\, or use target=files for a glob", err)
	}
	if !doublestar.ValidatePattern(args.Glob) {
		return "", fmt.Errorf("%q is not a valid glob", args.Glob)
	}
	root, here := t.shell.Abs(cmp.Or(args.Path, ".")), t.shell.Dir()
	realRoot, err := t.shell.Resolve(ctx, root)
	if err != nil {
		return "", err
	}
	results := &page{offset: max(0, args.Offset), limit: min(cmp.Or(max(0, args.Limit), 50), 1000)}
	secrets, unread := policy.FindSecrets(t.home), 0
	err = t.shell.Walk(ctx, root, !byName, func(path string, read func() ([]byte, error)) error {
		below := strings.TrimPrefix(path[len(root):], "/")
		if !matchesGlob(args.Glob, cmp.Or(below, filepath.Base(path))) {
			return nil
		}
		if home.Within(path, here) {
			path = strings.TrimPrefix(path[len(here):], "/")
		}
		if byName {
			return results.add(path)
		}
		if secrets.Holds(filepath.Join(realRoot, below)) {
			return nil
		}
		b, err := read()
		if err != nil {
			unread++
			return nil
		}
		s, _ := t.decode(path, b) // what is not text has no lines to match
		return grep(results, args, pattern, path, s)
	})
	if err != nil && !errors.Is(err, errPageFull) {
		return results.String(), err
	}
	if results.Len() == 0 {
		results.WriteString("no matches\n")
	}
	if unread > 0 {
		fmt.Fprintf(results, "[%d files were too large or could not be read]", unread)
	}
	return results.String(), nil
}

func matchesGlob(glob, path string) bool {
	return glob == "" || doublestar.MatchUnvalidated("**/"+strings.TrimPrefix(glob, "./"), path)
}

func grep(results *page, args searchArgs, pattern *regexp.Regexp, path, s string) error {
	if s == "" || !pattern.MatchString(s) {
		return nil
	}
	if args.Mode == "files_only" {
		return results.add(path)
	}
	lines, count := strings.Split(strings.TrimSuffix(s, "\n"), "\n"), 0
	around := min(max(0, args.Context), 20)
	for i, line := range lines {
		if !pattern.MatchString(line) {
			continue
		}
		if count++; args.Mode == "count" {
			continue
		}
		var hit []string
		for j := max(0, i-around); j <= min(len(lines)-1, i+around); j++ {
			separator := "-"
			if j == i {
				separator = ":"
			}
			hit = append(hit, fmt.Sprint(path, separator, j+1, separator, shorten(lines[j], 300)))
		}
		if err := results.add(strings.Join(hit, "\n")); err != nil {
			return err
		}
	}
	if args.Mode == "count" {
		return results.add(fmt.Sprintf("%s:%d", path, count))
	}
	return nil
}
