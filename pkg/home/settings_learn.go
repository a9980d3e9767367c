package home

// LearnSettings says how freely the agent changes what it knows.
type LearnSettings struct {
	Mode  string `toml:"mode" enum:"auto,review,off"`
	Turns int    `toml:"turns"` // of one review
}

func defaultLearn() LearnSettings { return LearnSettings{Mode: "auto", Turns: 8} }
