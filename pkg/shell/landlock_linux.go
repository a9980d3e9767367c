package shell

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"unsafe"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"hermes/pkg/home"
)

// Before version 3 (Linux 6.2), Landlock lets any file be truncated.
const oldestLandlock = 3

func landlockReady() error {
	if version, err := ll.LandlockGetABIVersion(); err != nil || version < oldestLandlock {
		return fmt.Errorf("it needs Landlock version %d, which came with Linux 6.2", oldestLandlock)
	}
	if _, ok := auditArch[runtime.GOARCH]; !ok {
		return fmt.Errorf("it does not know the system calls of %s", runtime.GOARCH)
	}
	return nil
}

func (c confinement) enter() error {
	runtime.LockOSThread() // the filter binds this thread, which is the one that execs
	rules := readable("/", append(disks(), c.Hidden...))
	rules = append(rules,
		landlock.RWDirs(c.Writable...).WithRefer().IgnoreIfMissing(),
		landlock.RWFiles("/dev/null", "/dev/zero", "/dev/full").IgnoreIfMissing())
	// Best effort only above the version that landlockReady demands.
	if err := landlock.V6.BestEffort().RestrictPaths(rules...); err != nil {
		return err
	}
	if err := landlock.V6.BestEffort().RestrictScoped(); err != nil {
		return err
	}
	if err := dropCapabilities(); err != nil {
		return err
	}
	return filterSockets(c.NoNetwork)
}

// disks returns the block devices, through which root could read any file.
func disks() (paths []string) {
	_ = filepath.WalkDir("/dev", func(path string, e fs.DirEntry, err error) error {
		if err == nil && e.Type() == fs.ModeDevice {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// dropCapabilities matters for root, whose capabilities reach past Landlock, as
// far as the keys in this program's environment. It keeps the one that lets
// root work in another user's folder.
func dropCapabilities() error {
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return fmt.Errorf("capget: %w", err)
	}
	kept := sets[0].Permitted & (1 << unix.CAP_DAC_OVERRIDE)
	sets = [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	return unix.Capset(&header, &sets[0])
}

// readable allows all below dir but the hidden paths. Landlock can only allow,
// so on the way to a hidden path each neighbour is allowed by name.
func readable(dir string, hidden []string) []landlock.Rule {
	rules := []landlock.Rule{landlock.PathAccess(ll.AccessFSReadDir, dir).IgnoreIfMissing()}
	entries, _ := os.ReadDir(dir) // what cannot be listed stays closed
	for _, e := range entries {
		switch path := filepath.Join(dir, e.Name()); {
		case e.Type()&fs.ModeSymlink != 0, slices.Contains(hidden, path): // a link's target has its own rule
		case !e.IsDir():
			rules = append(rules, landlock.ROFiles(path).IgnoreIfMissing())
		case slices.ContainsFunc(hidden, func(h string) bool { return home.Within(h, path) }):
			rules = append(rules, readable(path, hidden)...)
		default:
			rules = append(rules, landlock.RODirs(path).IgnoreIfMissing())
		}
	}
	return rules
}

var auditArch = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}

// filterSockets closes what Landlock leaves open. A Unix socket reaches servers
// that would act outside the sandbox (Docker, systemd, tmux), so none can be
// made; without the network, no socket of any kind can. Pairs still work.
func filterSockets(noNetwork bool) error {
	const (
		load, equal, atLeast = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K
		number, arch, family = 0, 4, 16 // offsets in struct seccomp_data
		x32                  = 0x40000000
	)
	refusedFamily := unix.SockFilter{Code: equal, K: unix.AF_UNIX, Jt: 1}
	if noNetwork {
		refusedFamily = unix.SockFilter{Code: atLeast, K: 0, Jt: 1}
	}
	program := []unix.SockFilter{
		{Code: load, K: arch},
		{Code: equal, K: auditArch[runtime.GOARCH], Jf: 7},
		{Code: load, K: number},
		{Code: atLeast, K: x32, Jt: 5},
		{Code: equal, K: unix.SYS_IO_URING_SETUP, Jt: 4}, // it can make sockets too
		{Code: equal, K: unix.SYS_SOCKET, Jf: 2},
		{Code: load, K: family},
		refusedFamily,
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)},
	}
	filter := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&filter))); errno != 0 {
		return fmt.Errorf("seccomp: %w", errno)
	}
	return nil
}
