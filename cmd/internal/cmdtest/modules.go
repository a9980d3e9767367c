package cmdtest

import (
	"fmt"
	"net"
	"os"

	"github.com/rogpeppe/go-internal/testscript"
)

// Modules is the script command "modules". It links node_modules to
// $HERMES_NODE_MODULES, and sets $PORT to a free port on loopback.
func Modules(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(os.Symlink(os.Getenv("HERMES_NODE_MODULES"), ts.MkAbs("node_modules")))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	ts.Setenv("PORT", fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	ts.Check(listener.Close())
}
