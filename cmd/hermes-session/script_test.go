package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/rogpeppe/go-internal/testscript"

	"hermes/cmd/internal/cmdtest"
)

func TestScripts(t *testing.T) {
	cmdtest.Scripts(t, "session", cmdtest.Commands{"sample": sample, "compress": compress})
}

// sample AGENT FILE writes testdata/peers/AGENT.jsonl to FILE.
func sample(ts *testscript.TestScript, _ bool, args []string) {
	log := ts.ReadFile(filepath.Join(cmdtest.Root(), "testdata", "peers", args[0]+".jsonl"))
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[1])), 0o700))
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(log), 0o400))
}

// compress FROM TO writes a file again with Zstandard.
func compress(ts *testscript.TestScript, _ bool, args []string) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), encoder.EncodeAll([]byte(ts.ReadFile(args[0])), nil), 0o600))
}
