// Package knowledge lists the places that prompts load from. The loaders and the
// guards both use these lists, so that no place can be loaded and not be guarded.
package knowledge

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
)

// ProjectSkills are the folders in which a project has skills of its own.
var ProjectSkills = []string{".hermes/skills", ".agents/skills"}

// InProject reports whether path would be loaded as a project's instructions or skills.
func InProject(path string) bool {
	path = strings.ToLower(path)
	isFile := func(k kind) bool {
		return slices.ContainsFunc(slices.Concat(k.oneOf, k.also), func(name string) bool { return strings.HasSuffix("/"+path, "/"+strings.ToLower(name)) })
	}
	isFolder := func(dir string) bool { return strings.Contains(path+"/", "/"+dir+"/") }
	return slices.ContainsFunc(kinds, isFile) || slices.ContainsFunc(slices.Concat(ProjectSkills, []string{cursorRules, claudeRules}), isFolder)
}

// Places returns the files and folders outside projects that prompts load from.
func Places(h *home.Home) []string { return append(ofHome(h), SharedSkills(h)...) }

func ofHome(h *home.Home) []string {
	return []string{h.Path("SOUL.md"), h.Path("memories"), h.Path("skills"), h.Path("rules")}
}

// SharedSkills returns the folders of skills beside the home's own, which other programs may use too.
func SharedSkills(h *home.Home) (dirs []string) {
	for _, dir := range slices.Concat(h.Settings.Skills.Dirs, []string{"~/.agents/skills"}) {
		dirs = append(dirs, SettingPath(h, dir))
	}
	return dirs
}

// SettingPath returns the folder that a setting names.
func SettingPath(h *home.Home, dir string) string {
	dir = home.Expand(os.Expand(dir, h.Getenv))
	if !filepath.IsAbs(dir) {
		return h.Path(dir)
	}
	return filepath.Clean(dir)
}

// IsShared reports whether path is in one of SharedSkills, whichever way links lead there.
func IsShared(h *home.Home, path string) bool {
	for _, dir := range SharedSkills(h) {
		if home.Within(path, dir) || home.WithinAny(file.Resolve(path), resolveWithLinks(dir)) {
			return true
		}
	}
	return false
}

// InHome returns path relative to the home if it is the soul, a memory, a skill
// or a rule, whichever way links lead there. Otherwise it returns "".
func InHome(h *home.Home, path string) string {
	real := file.Resolve(path)
	for _, known := range slices.Concat(ofHome(h), links(h.Path("memories")), links(h.Path("skills")), links(h.Path("rules"))) {
		name := known[len(h.Dir)+1:]
		if home.Within(path, known) {
			return name + path[len(known):]
		}
		if root := file.Resolve(known); home.Within(real, root) {
			return name + real[len(root):]
		}
	}
	return ""
}

func links(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // it need not exist
	for _, e := range entries {
		if e.Type() == os.ModeSymlink {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	return paths
}

func resolveWithLinks(dir string) []string {
	paths := append(links(dir), dir)
	for i := range paths {
		paths[i] = file.Resolve(paths[i])
	}
	return paths
}

// The journal does not see a change that is made outside the home or by a command, so such paths are listed here.
func writtenList(h *home.Home) string { return h.Path("var", "state", "written-by-agent") }

// NoteWritten records that an agent has been allowed to write to path.
func NoteWritten(h *home.Home, path string) error {
	if WrittenByAgent(h, path) {
		return nil
	}
	return file.AppendLine(writtenList(h), []byte(file.Resolve(path)))
}

// WrittenByAgent reports whether path, or a folder above it, has been given to NoteWritten.
func WrittenByAgent(h *home.Home, path string) bool {
	list, _ := file.Read(writtenList(h), 16<<20) // most homes have none
	return home.WithinAny(file.Resolve(path), strings.FieldsFunc(string(list), func(r rune) bool { return r == '\n' }))
}
