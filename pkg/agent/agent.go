// Package agent is the loop: ask the model, run the tools that it calls, and
// repeat. It knows no screen and no particular tool.
package agent
