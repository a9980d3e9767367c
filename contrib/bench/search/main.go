// Search measures hermes-search beside SQLite FTS5 on the same data, which needs the sqlite3
// command. It also measures the import of other agents' logs, and their hooks. It prints markdown tables.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/alecthomas/kong"
)

func main() {
	var grammar struct {
		Quality quality     `cmd:"" help:"Score retrieval on LoCoMo, and what each signal adds."`
		Speed   speed       `cmd:"" help:"Time whole processes on generated sessions."`
		Hook    hookBench   `cmd:"" help:"Time the answers to another agent's hooks on such sessions."`
		Import  importBench `cmd:"" help:"Measure the import of other agents' logs."`
	}
	parsed := kong.Parse(&grammar)
	parsed.FatalIfErrorf(parsed.Run())
}

func row(cells ...any) {
	for _, c := range cells {
		fmt.Print("| ", c, " ")
	}
	fmt.Println("|")
}

func header(cells ...any) {
	row(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

func sqlite(db, script string) (string, error) {
	cmd := exec.Command("sqlite3", "-bail", db)
	cmd.Stdin = strings.NewReader(script)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	return string(out), err
}

func sqlString(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
