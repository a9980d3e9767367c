package share

import _ "embed"

// Backends is the TOML that describes the ready-made places for commands to run.
//
//go:embed backends.toml
var Backends string
