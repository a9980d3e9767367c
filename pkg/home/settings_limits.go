package home

// Limits bounds what runs may spend. A cap of zero is no cap.
type Limits struct {
	Turns       int      `toml:"turns"`
	Tokens      int      `toml:"tokens"`
	Cost        float64  `toml:"cost"` // dollars
	Time        Duration `toml:"time"`
	DailyTokens int      `toml:"daily_tokens"`
	DailyCost   float64  `toml:"daily_cost"`
	Retries     int      `toml:"retries"`     // of one request
	CheckTries  int      `toml:"check_tries"` // after --check first fails
}

func defaultLimits() Limits { return Limits{Turns: 1000, Retries: 3, CheckTries: 3} }
