package suite

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"hermes/cmd/internal/cmdtest"
)

// source sets $SRC to the top of the source tree, and lets make find Go's caches.
var commands = cmdtest.Commands{"source": func(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Setenv("SRC", cmdtest.Root())
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOFLAGS"} {
		ts.Setenv(name, os.Getenv(name))
	}
}}

func TestRecipes(t *testing.T) { cmdtest.Scripts(t, "recipes", commands) }

func TestLimits(t *testing.T) { cmdtest.Scripts(t, "limits", cmdtest.Commands{"site": cmdtest.Site}) }

func TestInstall(t *testing.T) {
	if os.Getenv("HERMES_TEST_INSTALL") == "" {
		t.Skip("builds everything again, and needs mandoc, dpkg, zsh and fish; run make test-install")
	}
	cmdtest.Scripts(t, "install", commands)
}
