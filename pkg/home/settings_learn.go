package home

// LearnSettings says how freely the agent changes what it knows.
type LearnSettings struct {
	Mode    string `toml:"mode" enum:"auto,review,off"`
	Replies int    `toml:"replies"` // from the model in one review
}

func defaultLearn() LearnSettings { return LearnSettings{Mode: "auto", Replies: 8} }
