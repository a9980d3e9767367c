package home

// RelaySettings says where messages can be sent.
type RelaySettings struct {
	Targets  map[string]string `toml:"targets"`  // by a name of the user's choosing
	Sendmail string            `toml:"sendmail"` // the program that takes mail
	Ntfy     NtfySettings      `toml:"ntfy"`
	Telegram TelegramSettings  `toml:"telegram"`
}

// NtfySettings names an ntfy server.
type NtfySettings struct {
	URL      string `toml:"url"`
	TokenEnv string `toml:"token_env"`
}

// TelegramSettings names a bot and the people it serves.
type TelegramSettings struct {
	URL      string  `toml:"url"`
	TokenEnv string  `toml:"token_env"`
	Users    []int64 `toml:"users"` // whose chats count as the user's own

	ListenTokenEnv string `toml:"listen_token_env"` // apart from TokenEnv, whose bot another program may be polling
}

func defaultRelay() RelaySettings {
	return RelaySettings{
		Ntfy:     NtfySettings{URL: "https://ntfy.sh", TokenEnv: "NTFY_TOKEN"},
		Telegram: TelegramSettings{URL: "https://api.telegram.org", TokenEnv: "TELEGRAM_BOT_TOKEN", ListenTokenEnv: "HERMES_TELEGRAM_TOKEN"},
	}
}
