package share

import "embed"

// Agents holds agents/NAME.md for each bundled role.
//
//go:embed agents
var Agents embed.FS
