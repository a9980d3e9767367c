package home

// SearchSettings tunes recall.
type SearchSettings struct {
	Recall bool `toml:"recall"` // attach the best hits to each request
}

func defaultSearch() SearchSettings { return SearchSettings{} }
