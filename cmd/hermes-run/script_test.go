package main

import (
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"hermes/cmd/internal/cmdtest"
)

var commands = cmdtest.Commands{"extends": extends}

func TestScripts(t *testing.T) { cmdtest.Scripts(t, "run", commands) }

func TestSafety(t *testing.T) { cmdtest.Scripts(t, "safety", commands) }

// extends N M asserts that request M is request N with more messages, to the byte.
func extends(ts *testscript.TestScript, neg bool, args []string) {
	read := func(n string) string {
		b, err := os.ReadFile(ts.MkAbs("requests/" + n + ".json"))
		ts.Check(err)
		return string(b)
	}
	if before, after := read(args[0]), read(args[1]); strings.HasPrefix(after, strings.TrimSuffix(before, "]}")) == neg {
		ts.Fatalf("request %s:\n%s\nrequest %s:\n%s", args[0], before, args[1], after)
	}
}
