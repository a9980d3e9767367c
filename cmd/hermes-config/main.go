// Hermes-config reads and changes settings and secrets, and checks the home.
package main

import "hermes/cmd/internal/cli"

const description = `Settings, secrets, profiles, import, sync, and the health of the home.

  hermes-config login openai
  hermes-config secret OPENROUTER_API_KEY
  hermes-config model ollama/qwen3
  hermes-config doctor`

type grammar struct {
	Get        getCmd        `cmd:"" help:"Print a setting, a table of them, or all."`
	Set        setCmd        `cmd:"" help:"Change a setting; a NAME_IN_CAPITALS goes to .env."`
	Unset      unsetCmd      `cmd:"" help:"Remove a setting, a table or a secret."`
	Secret     secretCmd     `cmd:"" help:"Store a secret from stdin or a hidden prompt, or list their names."`
	Model      modelCmd      `cmd:"" help:"List a provider's models, pick one, or switch."`
	Login      loginCmd      `cmd:"" help:"Sign in to openai or openrouter, or choose another way to a model."`
	Logout     logoutCmd     `cmd:"" help:"End a sign-in."`
	Doctor     doctorCmd     `cmd:"" help:"Check every file of the home, and the provider."`
	Profiles   profileCmd    `cmd:"" name:"profile" help:"List, create, clone, remove or restore profiles."`
	Import     importCmd     `cmd:"" help:"Bring in the Python original's settings, history and jobs, or another agent's MCP servers and agents."`
	Connect    connectCmd    `cmd:"" help:"Share memory with Claude Code or Codex, through its hooks."`
	Disconnect disconnectCmd `cmd:"" help:"Take those hooks out again."`
	Sync       syncCmd       `cmd:"" help:"Keep the home in git, and merge what other machines learned."`

	cli.Globals
}

func main() { cli.Main("hermes-config", description, &grammar{}) }

// settingsOptional marks a command that must work when the settings do not load.
type settingsOptional struct{ settingsErr error }

func (s *settingsOptional) SettingsFailed(err error) { s.settingsErr = err }
