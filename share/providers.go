package share

import "embed"

// Providers holds providers/NAME.toml for each well-known model server.
//
//go:embed providers
var Providers embed.FS
