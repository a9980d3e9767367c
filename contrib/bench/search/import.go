package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"hermes/pkg/home"
)

const importMemoryLimit = 100e6

type importBench struct {
	Dir       string `arg:"" type:"path" help:"Where to generate the logs, which are removed afterwards."`
	Megabytes int    `default:"1000" help:"Of each agent's logs."`
	Command   string `default:"bin/hermes-session" type:"existingfile" help:"The command to measure."`
}

// A logFormat has the lines of an agent's log, with the time and a JSON string left open.
type logFormat struct {
	agent, extension     string
	header               string
	user, answer, result string
}

var logFormats = []logFormat{
	{
		"claude", ".jsonl",
		`{"type":"user","timestamp":%q,"sessionId":%s,"cwd":"/srv","isMeta":true}`,
		`{"type":"user","timestamp":%q,"message":{"content":%s}}`,
		`{"type":"assistant","timestamp":%q,"message":{"content":[{"type":"text","text":%s},{"type":"tool_use","id":"1","name":"Bash","input":{}}]}}`,
		`{"type":"user","timestamp":%q,"message":{"content":[{"type":"tool_result","tool_use_id":"1","content":%s}]}}`,
	},
	{
		"codex", ".jsonl.zst",
		`{"timestamp":%q,"type":"session_meta","payload":{"id":%s,"cwd":"/srv"}}`,
		`{"timestamp":%q,"type":"event_msg","payload":{"type":"user_message","message":%s}}`,
		`{"timestamp":%q,"type":"event_msg","payload":{"type":"agent_message","message":%s}}`,
		`{"timestamp":%q,"type":"response_item","payload":{"type":"function_call_output","call_id":"1","output":%s}}`,
	},
}

func (b *importBench) Run() error {
	fmt.Printf("%d MB of logs: one of a fifth of that, with lines of 12 MB, and the rest of 1 MB each\n\n", b.Megabytes)
	header("Import", "ms", "CPU ms", "MB")
	for _, f := range logFormats {
		dir := filepath.Join(b.Dir, "import")
		if err := errors.Join(os.RemoveAll(dir), b.measure(f, dir), os.RemoveAll(dir)); err != nil {
			return err
		}
	}
	return nil
}

func (b *importBench) measure(f logFormat, dir string) error {
	logs, g := filepath.Join(dir, "logs"), newGenerator(3)
	if err := os.MkdirAll(logs, 0o700); err != nil {
		return err
	}
	for n := range 1 + b.Megabytes*4/5 {
		size := 1_000_000
		if n == 0 {
			size *= b.Megabytes / 5
		}
		if err := g.peerLog(f, filepath.Join(logs, fmt.Sprint(n, f.extension)), size); err != nil {
			return err
		}
	}
	h := home.At(filepath.Join(dir, "home"))
	for _, state := range []string{"all new", "unchanged"} {
		c, err := measure(h, "", true, b.Command, "import", f.agent, logs)
		if err != nil {
			return err
		}
		row(f.agent+f.extension+", "+state, c)
		if c.kilobytes*1024 >= importMemoryLimit {
			return errors.New("the import took 100 MB of memory or more")
		}
	}
	return nil
}

// peerLog writes a log of about size bytes, most of them the output of tools.
func (g generator) peerLog(f logFormat, path string, size int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var out io.WriteCloser = file
	if strings.HasSuffix(path, ".zst") {
		if out, err = zstd.NewWriter(file); err != nil {
			return err
		}
	}
	w, written, now := bufio.NewWriter(out), 0, corpusEnd.Add(-time.Duration(g.Int64N(int64(history))))
	write := func(format, text string) {
		quoted, _ := json.Marshal(text)
		now = now.Add(time.Second)
		n, _ := fmt.Fprintf(w, format+"\n", now.Format(time.RFC3339), quoted) // Flush reports a failure
		written += n
	}
	write(f.header, path)
	for turn := 1; written < size; turn++ {
		write(f.user, g.text())
		write(f.answer, g.text())
		line, lines := g.text()+"https://example.org token = next()\n", int(g.ExpFloat64()*30)
		if turn%5000 == 0 {
			lines = 11.5e6 / len(line)
			write(f.user, strings.Repeat(line, lines))
		}
		write(f.result, strings.Repeat(line, lines))
	}
	return errors.Join(w.Flush(), out.Close())
}
