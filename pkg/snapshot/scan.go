package snapshot

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"hermes/pkg/internal/file"
	"hermes/pkg/internal/gitignore"
	"hermes/pkg/internal/text"
)

// maxScanTime bounds the look at a folder, which on a slow network disk could take minutes.
const maxScanTime = 5 * time.Second

// clockStep is more than a file's times can lag behind the clock.
const clockStep = 20 * time.Millisecond

type scanOptions struct {
	maxFiles int
	// keepRules leaves each known path ignored, or not, as it was. Otherwise a
	// command that edits .gitignore would seem to create or delete files.
	keepRules bool
}

// A scanner finds the state of everything below one folder. It reads no contents.
type scanner struct {
	ctx   context.Context
	stop  context.CancelCauseFunc
	began time.Time
	own   []string // Hermes's own folders, which are left out
	scanOptions

	files   atomic.Int64
	workers chan struct{}
	wg      sync.WaitGroup
}

// scan returns the tree below root. What has not changed since last, which may be nil, is taken from there.
func (s store) scan(ctx context.Context, root string, last *node, o scanOptions) (*node, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, maxScanTime, fmt.Errorf("it takes more than %v to list", maxScanTime))
	defer cancel()
	sc := &scanner{began: time.Now(), scanOptions: o, workers: make(chan struct{}, min(8, runtime.GOMAXPROCS(0)))}
	sc.ctx, sc.stop = context.WithCancelCause(ctx)
	defer sc.stop(nil)
	for _, dir := range []string{s.home.Root, s.home.Path("var"), s.home.Path("sessions"), s.home.Path("journal")} {
		sc.own = append(sc.own, file.Resolve(dir))
	}
	top, err := lstat(root)
	if err != nil || !top.isDir() { // a command may have removed it
		return &node{state: top}, err
	}
	tree := &node{state: top, recent: sc.isRecent(top)}
	sc.scanDir(root, tree, last, nil, false)
	sc.wg.Wait()
	return tree, context.Cause(sc.ctx)
}

// scanDir fills in the children of n. rejudge says that a .gitignore above has changed.
func (sc *scanner) scanDir(dir string, n, last *node, above *scope, rejudge bool) {
	if sc.ctx.Err() != nil {
		return
	}
	if err := sc.list(dir, n, last); err != nil {
		n.Skip, n.children = unreadable, nil
		return
	}
	var rules *scope
	if above == nil || n.child(".git") != nil {
		rules = topScope(sc.ctx, dir)
	} else {
		rules = above.enter(dir)
	}
	n.rules = rulesStamp(dir, n)
	if last != nil && sc.keepRules {
		n.rules = last.rules
	}
	rejudge = rejudge || last != nil && last.rules != n.rules
	var known []node
	if last != nil {
		known = last.children
	}
	for i := range n.children {
		c := &n.children[i]
		for len(known) > 0 && known[0].name < c.name {
			known = known[1:]
		}
		var was *node
		if len(known) > 0 && known[0].name == c.name {
			was = &known[0]
		}
		switch {
		case sc.isIgnored(dir, c, was, rules, rejudge):
			c.Skip = ignored
		case c.isDir():
			sc.descend(dir+"/"+c.name, c, was, rules, rejudge)
		case was != nil && was.stamp == c.stamp && (was.Skip == secret || was.Skip == 0 && !was.recent):
			c.Blob, c.Skip = was.Blob, was.Skip
		}
	}
}

// descend scans a folder in the background if a worker is free.
func (sc *scanner) descend(dir string, n, last *node, above *scope, rejudge bool) {
	if slices.Contains(sc.own, dir) {
		n.Skip = ignored
		return
	}
	select {
	case sc.workers <- struct{}{}:
		sc.wg.Go(func() {
			sc.scanDir(dir, n, last, above, rejudge)
			<-sc.workers
		})
	default:
		sc.scanDir(dir, n, last, above, rejudge)
	}
}

// list sets the children of n to the files, folders and links in dir.
func (sc *scanner) list(dir string, n, last *node) error {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	f := os.NewFile(uintptr(fd), dir)
	defer f.Close()
	names, err := sc.names(f, n, last)
	if err != nil {
		return err
	}
	n.children = make([]node, 0, len(names))
	var st unix.Stat_t
	for i, name := range names {
		if i%1024 == 0 && sc.ctx.Err() != nil {
			return context.Cause(sc.ctx)
		}
		err := unix.Fstatat(fd, name, &st, unix.AT_SYMLINK_NOFOLLOW)
		if os.IsNotExist(err) {
			continue
		} else if err != nil {
			return err
		}
		if s := stateOf(&st); s.isFile() || s.isDir() || s.isLink() {
			n.children = append(n.children, node{name: name, state: s, recent: sc.isRecent(s)})
		}
	}
	return nil
}

// names returns the sorted names in a folder, and counts them against the limit.
func (sc *scanner) names(dir *os.File, n, last *node) (names []string, err error) {
	if last != nil && last.stamp == n.stamp && !last.recent && last.Skip == 0 {
		names = make([]string, len(last.children))
		for i := range names {
			names[i] = last.children[i].name
		}
	} else {
		for more := []string{""}; len(more) > 0 && len(names) <= sc.maxFiles && sc.ctx.Err() == nil; {
			more, err = dir.Readdirnames(4096)
			if err != nil && err != io.EOF {
				return nil, err
			}
			names = append(names, more...)
		}
		slices.Sort(names)
	}
	if sc.files.Add(int64(len(names))) > int64(sc.maxFiles) {
		sc.stop(fmt.Errorf("it has more than %s files (snapshots.max_files)", text.Count(sc.maxFiles)))
	}
	return names, context.Cause(sc.ctx)
}

// isRecent allows for the steps of a file system's clock: a few milliseconds, or two seconds if it has no fractions.
func (sc *scanner) isRecent(s state) bool {
	step := clockStep
	if s.Ctime%int64(time.Second) == 0 {
		step = 2 * time.Second
	}
	return sc.began.Sub(time.Unix(0, s.Ctime)) < step
}

func (sc *scanner) isIgnored(dir string, n, was *node, rules *scope, rejudge bool) bool {
	switch {
	case n.name == ".git":
		return true
	case was != nil && !rejudge:
		return was.Skip == ignored
	}
	path := dir + "/" + n.name
	return (rules.ignored() || rules.rules().Ignore(path, n.isDir())) && !rules.tracked()[path]
}

// rulesStamp returns a number that changes when a folder's own ignore rules do.
func rulesStamp(dir string, n *node) (sum int64) {
	if rules := n.child(".gitignore"); rules != nil {
		sum += rules.Ctime
	}
	if n.child(".git") != nil {
		exclude, _ := lstat(dir + "/.git/info/exclude")
		sum += exclude.Ctime
	}
	return sum
}

// A scope is the ignore rules in one folder. They are read only if a path has to be judged, and most are known.
type scope struct {
	rules   func() gitignore.Rules
	ignored func() bool // the folder itself, which is entered because git tracks something in it
	tracked func() map[string]bool
}

// topScope is that of the folder where a scan begins, or of a repository within it.
func topScope(ctx context.Context, dir string) *scope {
	return &scope{
		rules:   sync.OnceValue(func() gitignore.Rules { return gitignore.Above(ctx, dir).Enter(dir) }),
		ignored: func() bool { return false },
		tracked: sync.OnceValue(func() map[string]bool { return gitignore.Tracked(ctx, dir) }),
	}
}

func (s *scope) enter(dir string) *scope {
	return &scope{
		rules:   sync.OnceValue(func() gitignore.Rules { return s.rules().Enter(dir) }),
		ignored: sync.OnceValue(func() bool { return s.ignored() || s.rules().Ignore(dir, true) }),
		tracked: s.tracked,
	}
}
