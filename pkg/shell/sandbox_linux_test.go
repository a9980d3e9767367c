package shell

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"

	"hermes/pkg/home"
	"hermes/pkg/run"
)

// TestHelperDial is run inside the sandbox by the test below.
func TestHelperDial(t *testing.T) {
	network, address, ok := strings.Cut(os.Getenv("DIAL"), " ")
	if !ok {
		t.Skip("a helper for TestSandboxHolds")
	}
	_, err := net.Dial(network, address)
	must(t, err)
}

func TestSandboxHolds(t *testing.T) {
	if err := landlockReady(); err != nil {
		t.Skip(err)
	}
	scratch := t.TempDir()
	t.Setenv("HOME", scratch)
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	h, work := home.At(scratch+"/.hermes"), scratch+"/work"
	must(t, os.Mkdir(work, 0o700))
	must(t, os.MkdirAll(h.Path("profiles", "other"), 0o700))
	for _, name := range []string{".hermes/.env", ".hermes/profiles/other/.env", "notes"} {
		must(t, os.WriteFile(filepath.Join(scratch, name), []byte("A=b\n"), 0o600))
	}
	outsider := exec.Command("sleep", "600")
	outsider.Env = []string{"A_KEY=b"}
	must(t, outsider.Start())
	t.Cleanup(func() { _, _ = outsider.Process.Kill(), outsider.Wait() })
	dial := func(network, address string) string {
		var local net.Addr
		if network == "udp" {
			c, err := net.ListenPacket(network, address)
			must(t, err)
			t.Cleanup(func() { _ = c.Close() })
			local = c.LocalAddr()
		} else {
			l, err := net.Listen(network, address)
			must(t, err)
			t.Cleanup(func() { _ = l.Close() })
			local = l.Addr()
		}
		return fmt.Sprintf("DIAL='%s %s' %s -test.run=HelperDial", network, local, Quote(os.Args[0]))
	}
	tcp, udp, unix := dial("tcp", "127.0.0.1:0"), dial("udp", "127.0.0.1:0"), dial("unix", scratch+"/socket")

	for _, noNetwork := range []bool{false, true} {
		r, err := run.Start(h, nil, run.Record{Rights: run.Rights{Sandbox: work, NoNetwork: noNetwork}})
		must(t, err)
		s, err := Open(h, r, work)
		must(t, err)
		defer s.Close()
		works := map[string]bool{
			"cat ../notes": true, "mkdir -p a/b && touch a/f && mv a/f a/b/": true, tcp: !noNetwork, udp: !noNetwork, unix: false,
			": >../notes": false, "rm ../notes": false, "mv ../notes .": false, "ln -sf ../notes out && echo x >>out": false,
			"cat ../.hermes/.env": false, "cat ../.hermes/profiles/other/.env": false, "ln -sf ../.hermes/.env soft && cat soft": false,
			"ln ../.hermes/.env hard": false, "mv ../.hermes .": false, fmt.Sprintf("cat /proc/%d/environ", outsider.Process.Pid): false,
		}
		if version, _ := ll.LandlockGetABIVersion(); version >= 6 {
			works[fmt.Sprint("kill -0 ", outsider.Process.Pid)] = false
		}
		for script, want := range works {
			if got, err := s.Run(t.Context(), script, work, time.Minute); err != nil || (got.Status == 0) != want {
				t.Errorf("%s: status %d, %v: %.200s", script, got.Status, err, got.Output)
			}
		}
		if _, err := s.ReadFile(t.Context(), "soft"); err == nil {
			t.Error("a file tool read a secret through a link")
		}
		if err := s.WriteFile(t.Context(), "out", nil); err == nil {
			t.Error("a file tool wrote outside through a link")
		}
	}
}
