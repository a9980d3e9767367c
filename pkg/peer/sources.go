package peer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/internal/file"
	"hermes/pkg/peer/internal/place"
)

const compressed = ".zst"

// A source is one of another agent's logs.
type source struct {
	path     string
	size     int64
	modified time.Time
}

// findSources returns the log at path, or those below it, or else those in the agent's own folders.
func findSources(agent, path string) (sources []source, err error) {
	roots := []string{path}
	if path == "" {
		roots = slices.DeleteFunc(place.Logs(agent), func(dir string) bool { return !file.Exists(dir) })
	}
	if len(roots) == 0 {
		return nil, exit.Usage.Errorf("there is no folder %s; if %s keeps its logs elsewhere, give the path", place.Logs(agent)[0], agent)
	}
	for _, root := range roots {
		root, absErr := filepath.Abs(root)
		info, statErr := os.Stat(root)
		switch failed := errors.Join(absErr, statErr); {
		case failed != nil:
			err = errors.Join(err, exit.Usage.Errorf("%w", failed))
		case info.IsDir():
			found, walkErr := sourcesBelow(root, map[string]bool{})
			sources = append(sources, found...)
			err = errors.Join(err, walkErr)
		case info.Mode().IsRegular():
			sources = append(sources, source{file.Resolve(root), info.Size(), info.ModTime()})
		default:
			err = errors.Join(err, exit.Usage.Errorf("%s is neither a file nor a folder", root))
		}
	}
	return sources, err
}

// sourcesBelow goes on past what it cannot list. It follows links, but lists no folder twice.
func sourcesBelow(root string, listed map[string]bool) (sources []source, err error) {
	_ = filepath.WalkDir(file.Resolve(root), func(path string, entry fs.DirEntry, failed error) error {
		switch {
		case failed != nil:
			err = errors.Join(err, failed)
		case entry.IsDir() && (entry.Name() == "subagents" || listed[path]):
			return fs.SkipDir
		case entry.IsDir():
			listed[path] = true
		case entry.Type() == fs.ModeSymlink && isDir(path):
			linked, failed := sourcesBelow(path, listed)
			sources = append(sources, linked...)
			err = errors.Join(err, failed)
		case isLog(path):
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // the agent may just have moved it
				sources = append(sources, source{path, info.Size(), info.ModTime()})
			}
		}
		return nil
	})
	return sources, err
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isLog prefers a plain log to its compressed copy, which may be unfinished or older.
func isLog(path string) bool {
	plain, isCompressed := strings.CutSuffix(path, compressed)
	return filepath.Ext(plain) == ".jsonl" && !file.IsDebris(filepath.Base(path)) && (!isCompressed || !file.Exists(plain))
}
