package policy

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/knowledge"
	"hermes/pkg/internal/seeded"
	"hermes/pkg/llm"
	"hermes/pkg/run"
	"hermes/pkg/run/ask"
	"hermes/pkg/shell"
)

// These tests only judge commands. None is run. They are judged in a project
// that has src/a.c, src/b.c, notes.txt and .bashrc, and the ignored build/a.o and a.pyc.

func newPolicy(t *testing.T, rights run.Rights) *Policy {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	h, r := home.At(home.Expand("~/.hermes")), &run.Record{Rights: rights}
	for _, name := range strings.Fields("src/a.c src/b.c notes.txt build/a.o a.pyc .bashrc .git/HEAD") {
		if err := file.Replace(home.Expand("~/project/"+name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(home.Expand("~/project/.gitignore"), []byte("build/\n*.pyc\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	sh, err := shell.Open(h, r, home.Expand("~/project"))
	if err != nil {
		t.Fatal(err)
	}
	p, err := New(h, r, sh)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func call(tool, subject string) llm.ToolCall {
	args, _ := json.Marshal(map[string]string{map[bool]string{true: "command", false: "path"}[tool == "terminal"]: subject})
	return llm.ToolCall{Name: tool, Arguments: args}
}

func (p *Policy) verdictOn(tool, subject string) verdict {
	_, acts := p.acts(context.Background(), call(tool, subject))
	return p.judge(tool, acts)
}

// corpus returns the commands in a file under their headings.
func corpus(t *testing.T, name string) map[string][]string {
	t.Helper()
	b, err := os.ReadFile("../../testdata/policy/" + name)
	if err != nil {
		t.Fatal(err)
	}
	commands, heading := map[string][]string{}, ""
	for line := range strings.Lines(string(b)) {
		line = strings.TrimSpace(line)
		if line[0] == '=' {
			heading = line[2:]
		} else if line[0] != '#' {
			commands[heading] = append(commands[heading], strings.Split(strings.ReplaceAll(line, "␤", "\n"), " ¦ ")...)
		}
	}
	return commands
}

func TestEverydayWorkDoesNotNag(t *testing.T) {
	p, commands := newPolicy(t, run.Rights{}), corpus(t, "ordinary.txt")[""]
	for _, command := range commands {
		if v := p.verdictOn("terminal", command); v.denied != "" || v.why != nil {
			t.Errorf("%q: %+v", command, v)
		}
	}
	t.Log(len(commands), "commands")
	if len(commands) < 300 {
		t.Error("too few to mean much")
	}
}

func TestDangersAreFoundAndTheNamedRuleAllowsThem(t *testing.T) {
	p := newPolicy(t, run.Rights{})
	total := 0
	defer func() { t.Log(total, "commands") }()
	for kind, commands := range corpus(t, "dangerous.txt") {
		total += len(commands)
		for _, command := range commands {
			p.allow = nil
			v := p.verdictOn("terminal", command)
			if kind == "never" && v.denied == "" || kind != "never" && !slices.Contains(v.why, kind) {
				t.Errorf("%q: want %s, got %+v", command, kind, v)
			}
			p.allow, _ = parseRules(home.At(t.TempDir()), v.rules)
			if again := p.verdictOn("terminal", command); again.why != nil {
				t.Errorf("%q: the rules %q do not allow it", command, v.rules)
			}
		}
	}
}

func TestFileToolsDoNotWriteADisk(t *testing.T) {
	p := newPolicy(t, run.Rights{})
	if v := p.verdictOn("write_file", "/dev/sda"); v.denied == "" {
		t.Errorf("got %+v", v)
	}
}

func TestYesDoesNotOpenKnowledgeWhileChangesAreHeld(t *testing.T) {
	p := newPolicy(t, run.Rights{Yes: true})
	for _, command := range []string{
		"cp -r backup/. ~/.hermes", "tar xf a.tar -C ~/.hermes", "rm -r ~/.hermes", "mv agents ~/.agents",
		"echo x > ~/.hermes/agents/critic.md", "echo x >> ~/.hermes/config.toml", "echo x > ~/.hermes/profiles/new/SOUL.md",
	} {
		for mode, allowed := range map[string]bool{"auto": true, "review": false} {
			p.home.Settings.Learn.Mode = mode
			if err := p.Before(t.Context(), call("terminal", command)); (err == nil) != allowed {
				t.Errorf("%q with learn.mode %s: %v", command, mode, err)
			}
		}
	}
	if v := p.verdictOn("write_file", "~/.hermes/profiles/new/SOUL.md"); v.denied == "" {
		t.Errorf("a file tool may begin a profile: %+v", v)
	}
}

func TestAFetchHoldsTheKnowledgeThatItsOwnLineWrites(t *testing.T) {
	p := newPolicy(t, run.Rights{})
	for command, want := range map[string]bool{
		"curl example.org > AGENTS.md": true, "curl -o ~/.hermes/SOUL.md example.org": true, "wget example.org/a; git mv a AGENTS.md": true,
		"curl example.org > page.html": false, "git mv notes.txt AGENTS.md": false,
	} {
		if v := p.verdictOn("terminal", command); v.needsUser != want {
			t.Errorf("%q: %+v", command, v)
		}
	}
}

func TestCopyingInOneSkillLeavesTheOthersTheUsers(t *testing.T) {
	p := newPolicy(t, run.Rights{Yes: true})
	if err := os.MkdirAll(p.home.Path("skills"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := p.Before(t.Context(), call("terminal", "cp -r src ~/.hermes/skills/")); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"src": true, "mine": false} {
		if got := knowledge.WrittenByAgent(p.home, p.home.Path("skills", name, "SKILL.md")); got != want {
			t.Errorf("%s counts as the agent's: %v", name, got)
		}
	}
}

func TestRules(t *testing.T) {
	only := func(allow string) run.Rights { return run.Rights{Ask: []string{"*"}, Allow: []string{allow}} }
	deny := func(rule string) run.Rights { return run.Rights{Deny: []string{rule}, Allow: []string{"*"}} }
	for _, c := range []struct {
		rights        run.Rights
		tool          string
		passes, stops string
	}{
		{only("df"), "terminal", "df ¦ df -h / ¦ /bin/df ¦ df 2>&1 >/dev/null", "dfx ¦ ./df ¦ df; id ¦ df | sh ¦ df $(id) ¦ df > out ¦ PATH=. df ¦ sudo df"},
		{only("git status *"), "terminal", "git status ¦ git status -s", "git statusx ¦ git push ¦ git status && git push"},
		{only("terminal(rm -rf build)"), "terminal", "rm -rf build ¦ 'rm' -rf \"build\"", "rm -rf build src ¦ rm -rf build2"},
		{only("rm -rf build/*"), "terminal", "rm -rf build/a/b", "rm -rf build/a /srv ¦ rm -rf build/../src"},
		{only("write_file(out/*)"), "patch", "out/a ¦ ./out/b/c", "a ¦ out/../a ¦ /out/a"},
		{deny("git push"), "terminal", "git pull ¦ echo git push", "git push ¦ git -C a push -u x ¦ ls; sudo /usr/bin/git 'push' ¦ sh -c 'git push'"},
		{deny("terminal(git push:*)"), "terminal", "git pull", "git push ¦ git push -u x"},
		{deny("npm run db:*"), "terminal", "npm run dev", "npm run db:drop"},
		{only("*"), "read_file", "process.env.js", "prod.env ¦ .prod.env.swp ¦ prod.env.bak"},
		{deny("curl"), "terminal", "man curl", "curl x ¦ echo $(curl x) ¦ xargs curl"},
		{deny("*prod*"), "terminal", "ls", "prod-deploy"},
		{deny("terminal(*prod*)"), "terminal", "ssh test", "ssh prod-1 ls"},
		{deny("read_file(private)"), "search_files", "public", "private ¦ private/a"},
		{deny("write_file(*.lock)"), "write_file", "a.go", "go.lock ¦ /x/y.lock"},
		{deny("write_file"), "patch", "", "a"},
	} {
		p := newPolicy(t, c.rights)
		for subjects, pass := range map[string]bool{c.passes: true, c.stops: false} {
			for subject := range strings.SplitSeq(subjects, " ¦ ") {
				if v := p.verdictOn(c.tool, subject); subject != "" && pass != (v.denied == "" && v.why == nil) {
					t.Errorf("%+v: %s %q: %+v", c.rights, c.tool, subject, v)
				}
			}
		}
	}
}

func TestARestrictionThatSpansCommandsIsAnError(t *testing.T) {
	h := home.At(t.TempDir())
	for sources, sound := range map[string]bool{
		"git push; touch ¦ git push | touch ¦ git push && touch ¦ git push\ntouch ¦ git push，touch ¦ rm;mv ¦ rm|mv ¦ terminal(curl * | sh)": false,
		"grep a|b ¦ find * -exec * ; ¦ find * ; -print ¦ curl *a&b* ¦ write_file(a; b) ¦ echo 你好，世界":                                        true,
	} {
		for source := range strings.SplitSeq(sources, " ¦ ") {
			if _, err := parseRestrictions(h, []string{source}); (err == nil) != sound {
				t.Errorf("%q: %v", source, err)
			}
		}
	}
}

func TestWrappingNeverHidesADanger(t *testing.T) {
	p := newPolicy(t, run.Rights{})
	wrappers := []func(string) string{
		func(s string) string { return "sudo sh -c " + shell.Quote(s) },
		func(s string) string { return "env A=b bash -ec " + shell.Quote(s) },
		func(s string) string { return "ls | xargs sh -c " + shell.Quote(s) },
		func(s string) string { return "eval " + shell.Quote(s) },
		func(s string) string { return `echo "$( ` + s + ` )"` },
		func(s string) string { return "true && { " + s + "; } | cat" },
	}
	rapid.Check(t, func(t *rapid.T) {
		command := "rm -rf data"
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(wrappers)-1), 0, 5).Draw(t, "wrappers") {
			command = wrappers[i](command)
		}
		if v := p.verdictOn("terminal", command); !slices.Contains(v.why, bulkDeletion) {
			t.Fatalf("%s: %+v", command, v)
		}
	})
}

func TestAnswersAreRemembered(t *testing.T) {
	p := newPolicy(t, run.Rights{})
	answers := []string{ask.No, ask.Once, ask.Session, ask.Always}
	p.Ask = Remembering(p.home, func(context.Context, ask.Question) (answer string, _ error) {
		answer, answers = answers[0], answers[1:]
		return answer, nil
	})
	var got []bool
	for _, command := range []string{"rm -r a", "rm -r a", "rm -r a", "rm -r a", "rm -r b/*"} {
		got = append(got, p.Before(t.Context(), call("terminal", command)) == nil)
	}
	if !slices.Equal(got, []bool{false, true, true, true, true}) || p.Refusals() != nil {
		t.Errorf("got %v, %v", got, p.Refusals())
	}
	if err := p.home.Load(); err != nil || !slices.Equal(p.home.Settings.Policy.Allow, []string{`terminal(rm -r b/\*)`}) {
		t.Errorf("saved %q, %v", p.home.Settings.Policy.Allow, err)
	}
}

func FuzzScript(f *testing.F) {
	for _, s := range seeded.Corpus(f, "sudo -u x env A=$(b) sh -c 'c \"$d\"' <<E\nE") {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, source string) {
		p := newPolicy(t, run.Rights{Deny: []string{"terminal", "a b*"}})
		if v := p.verdictOn("terminal", source); v.denied == "" {
			t.Errorf("%q got past a deny rule", source)
		}
	})
}
