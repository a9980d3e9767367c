package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"hermes/cmd/internal/cmdtest"
)

func TestReach(t *testing.T) {
	cmdtest.Scripts(t, "reach", commands, cmdtest.Commands{"site": cmdtest.Site, "recipe": copyRecipe})
}

// copyRecipe puts contrib/recipes/NAME in the working folder.
func copyRecipe(ts *testscript.TestScript, _ bool, args []string) {
	script := ts.ReadFile(filepath.Join(cmdtest.Root(), "contrib", "recipes", args[0]))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(script), 0o700))
}

func TestOfficialSDKs(t *testing.T) {
	if os.Getenv("HERMES_NODE_MODULES") == "" {
		t.Skip("needs the mem0 and Honcho SDKs from npm; run make test-outside-memory")
	}
	cmdtest.Scripts(t, "reach/sdk", cmdtest.Commands{"site": cmdtest.Site, "modules": cmdtest.Modules})
}
