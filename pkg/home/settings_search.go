package home

// SearchSettings tunes recall.
type SearchSettings struct {
	Recall     bool   `toml:"recall"`     // attach the best hits to each request
	Embeddings string `toml:"embeddings"` // PROVIDER/MODEL, to rank by meaning as well
}

func defaultSearch() SearchSettings { return SearchSettings{} }
