package memory

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
	"hermes/pkg/internal/text"
)

// projectFile returns the memory file for work in cwd: that of the nearest
// repository, or folder with a file of its own, at or above it; else cwd's.
func projectFile(h *home.Home, cwd string) string {
	exists := func(name string) bool { return file.Exists(h.Path(name)) }
	cwd = file.Resolve(cwd)
	// A dotfiles repository in ~ does not make one project of all below it.
	top := file.Resolve(home.Expand("~"))
	for dir := cwd; dir == cwd || dir != top; dir = filepath.Dir(dir) {
		if repo := gitDir(dir); repo != "" {
			local, url := fileFor(strings.TrimSuffix(repo, "/.git")), remote(repo)
			// What was learned before the repository had a remote still holds.
			if url == "" || exists(local) && !exists(fileFor(url)) {
				return local
			}
			return fileFor(url)
		}
		if exists(fileFor(dir)) {
			return fileFor(dir)
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return fileFor(cwd)
}

func fileFor(identity string) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' {
			return r
		}
		return '-'
	}, text.Head(path.Base(identity), 64))
	if name = strings.Trim(name, "-"); name == "" {
		name = "project"
	}
	sum := sha256.Sum256([]byte(identity))
	return fmt.Sprintf("memories/projects/%s-%x.md", name, sum[:4])
}

// gitDir returns the repository that all worktrees of dir share, or "". It
// reads git's files itself, since starting git would slow every run.
func gitDir(dir string) string {
	repo := filepath.Join(dir, ".git")
	if _, err := os.Stat(repo); err != nil {
		return ""
	}
	follow := func(pointer, prefix, from string) {
		if to := strings.TrimPrefix(gitText(pointer), prefix); filepath.IsAbs(to) {
			repo = file.Resolve(to)
		} else if to != "" {
			repo = filepath.Join(from, to)
		}
	}
	follow(repo, "gitdir: ", dir)
	follow(filepath.Join(repo, "commondir"), "", repo)
	return repo
}

func gitText(path string) string {
	b, _ := file.Read(path, fileLimit)
	s, _ := text.Decode(b)
	return strings.TrimSpace(s)
}

// remote returns the address of origin, else of the first remote, else "".
func remote(repo string) (url string) {
	section := ""
	for line := range strings.Lines(gitText(filepath.Join(repo, "config"))) {
		line = strings.TrimSpace(line)
		key, value, _ := strings.Cut(line, "=")
		switch {
		case strings.HasPrefix(line, "["):
			section = line
		case !strings.EqualFold(strings.TrimSpace(key), "url"):
		case strings.HasPrefix(section, `[remote "origin"]`):
			return address(value)
		case strings.HasPrefix(section, "[remote ") && url == "":
			url = address(value)
		}
	}
	return url
}

// address reduces the ways to write a remote to one: host/owner/name.
func address(url string) string {
	url = strings.ToLower(strings.Trim(url, " \t\""))
	host, rest := "", url
	if _, after, ok := strings.Cut(url, "://"); ok {
		host, rest, _ = strings.Cut(after, "/")
	} else if before, after, ok := strings.Cut(url, ":"); ok {
		host, rest = before, after
	}
	host, _, _ = strings.Cut(host[strings.LastIndex(host, "@")+1:], ":")
	return host + "/" + strings.TrimSuffix(strings.Trim(rest, "/"), ".git")
}
