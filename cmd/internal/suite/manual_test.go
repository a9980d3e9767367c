// Package suite tests what no one command owns: the manual, the recipes, installing, and faults.
package suite

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hermes/cmd/internal/cmdtest"
	"hermes/pkg/home"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func read(elem ...string) string {
	return string(must(os.ReadFile(filepath.Join(cmdtest.Root(), filepath.Join(elem...)))))
}

// pages returns the manual by file name.
func pages() map[string]string {
	all := map[string]string{}
	for _, e := range must(os.ReadDir(filepath.Join(cmdtest.Root(), "man"))) {
		if strings.HasSuffix(e.Name(), ".md") {
			all[e.Name()] = read("man", e.Name())
		}
	}
	return all
}

// A scratch is a folder with a home in it.
type scratch struct {
	*testing.T
	dir string
	env []string
}

func newScratch(t *testing.T, dir string) *scratch { return &scratch{t, dir, cmdtest.Environ(t, dir)} }

func (s *scratch) command(line string, args ...string) *exec.Cmd {
	cmd := exec.Command("sh", slices.Concat([]string{"-ec", line, "sh"}, args)...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

func (s *scratch) sh(line string, args ...string) string {
	s.Helper()
	out, err := s.command(line, args...).CombinedOutput()
	if err != nil {
		s.Errorf("%s %q: %v\n%s", line, args, err, out)
	}
	return string(out)
}

func (s *scratch) serve(replies string) {
	model := must(cmdtest.NewModel(read("testdata", "suite", replies), s.TempDir()))
	s.Cleanup(model.Close)
	if err := model.Configure(filepath.Join(s.dir, "home", ".hermes")); err != nil {
		s.Fatal(err)
	}
}

func mentions(page, word string) bool {
	return regexp.MustCompile(`(^|[^\w-])` + regexp.QuoteMeta(word) + `($|[^\w-])`).MatchString(page)
}

func TestEveryCommandAndFlagIsInItsPage(t *testing.T) {
	t.Parallel()
	s, man := newScratch(t, t.TempDir()), pages()
	flag, subcommand := regexp.MustCompile(`(?m)^ +(?:-\w, )?--(?:\[no-\])?([a-z-]+)`), regexp.MustCompile(`(?m)^  ([a-z][a-z -]*?)(?: \(.*?\))?  +[A-Z]`)
	seen := map[string]bool{}
	var walk func(page string, words []string)
	walk = func(page string, words []string) {
		help := s.sh(`"$@" --help`, words...)
		for _, m := range flag.FindAllStringSubmatch(help, -1) {
			where := page
			if slices.Contains([]string{"help", "profile", "json", "verbose", "quiet", "version"}, m[1]) {
				where = "hermes.7.md"
			}
			if !mentions(man[where], "--"+m[1]) && !seen[where+m[1]] {
				seen[where+m[1]] = true
				t.Errorf("%s lacks --%s of %s", where, m[1], words)
			}
		}
		for _, m := range subcommand.FindAllStringSubmatch(help, -1) {
			name := m[1][strings.LastIndex(m[1], " ")+1:]
			if !mentions(man[page], name) {
				t.Errorf("%s lacks the command %s", page, name)
			}
			if !slices.Contains(words, name) {
				walk(page, append(slices.Clone(words), name))
			}
		}
	}
	for _, dir := range must(filepath.Glob(cmdtest.Root() + "/cmd/hermes-*")) {
		walk(filepath.Base(dir)+".1.md", []string{filepath.Base(dir)})
	}
}

func TestEverySettingIsInItsPage(t *testing.T) {
	man := pages()
	var walk func(typ reflect.Type, key []string)
	walk = func(typ reflect.Type, key []string) {
		if typ.Kind() == reflect.Map {
			typ = typ.Elem()
		}
		if typ.Kind() != reflect.Struct {
			return
		}
		for _, f := range reflect.VisibleFields(typ) {
			name := f.Tag.Get("toml")
			if name == "" {
				continue
			}
			key := append(slices.Clone(key), name)
			// hermes-config(5) has the table itself, or a row that names its page.
			page := man["hermes-config.5.md"]
			if m := regexp.MustCompile(`(?m)^\|.*\[` + key[0] + `\].* (hermes[\w-]*)\((\d)\) \|$`).FindStringSubmatch(page); m != nil {
				page = man[m[1]+"."+m[2]+".md"]
			}
			if !mentions(page, name) {
				t.Errorf("the manual lacks the setting %s", strings.Join(key, "."))
			}
			walk(f.Type, key)
		}
	}
	walk(reflect.TypeFor[home.Settings](), nil)
}

func TestEveryPageIsListedAndEveryReferenceLeadsToOne(t *testing.T) {
	man, readme := pages(), read("README.md")
	for name, page := range man {
		if !strings.Contains(readme, "(man/"+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, m := range regexp.MustCompile(`(hermes[a-z-]*)\((\d)\)`).FindAllStringSubmatch(page, -1) {
			if man[m[1]+"."+m[2]+".md"] == "" {
				t.Errorf("%s refers to %s", name, m[0])
			}
		}
	}
}
