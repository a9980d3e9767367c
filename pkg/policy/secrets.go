package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hermes/pkg/home"
	"hermes/pkg/internal/file"
)

// Secrets knows which files hold credentials.
type Secrets struct {
	paths []string
	infos []os.FileInfo // so that a hard link is known too
}

// FindSecrets looks up where the credentials of h and of its user are.
func FindSecrets(h *home.Home) Secrets {
	s := Secrets{paths: h.Credentials()}
	for _, path := range s.paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			s.infos = append(s.infos, info)
		}
	}
	return s
}

// Holds reports whether the absolute path is, or by its name looks like, a file of credentials.
func (s Secrets) Holds(path string) bool {
	parts := strings.Split(strings.ToLower(path), "/")
	name := parts[len(parts)-1]
	switch {
	case hasSecretName(name),
		slices.ContainsFunc(parts, func(p string) bool { return p == ".ssh" || p == ".gnupg" || p == ".aws" }),
		home.Within(path, "/proc") && name == "environ",
		home.WithinAny(path, s.paths):
		return true
	case len(s.infos) == 0:
		return false
	}
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(s.infos, func(secret os.FileInfo) bool { return os.SameFile(info, secret) })
}

// secretNames hold credentials in whatever folder they are.
var secretNames = []string{".env", ".envrc", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".netrc", ".pgpass", ".git-credentials"}

func hasSecretName(name string) bool {
	if slices.Contains([]string{".example", ".sample", ".template", ".dist", ".pub"}, filepath.Ext(name)) {
		return false
	}
	if i := strings.Index(name, ".env"); i > 0 && (!strings.Contains(name[i+1:], ".") || file.IsDebris(name)) { // as in prod.env, but not process.env.js
		name = name[i:]
	}
	return slices.ContainsFunc(secretNames, func(original string) bool { return file.IsCopyOf(name, original) })
}
