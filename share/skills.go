package share

import "embed"

// Skills holds skills/NAME/SKILL.md for each bundled skill.
//
//go:embed skills
var Skills embed.FS
