package home

// DelegateSettings bounds the family of runs that one run can start.
type DelegateSettings struct {
	Depth    int `toml:"depth"` // generations; zero turns delegation off
	Parallel int `toml:"parallel"`
}

func defaultDelegate() DelegateSettings { return DelegateSettings{Depth: 2, Parallel: 4} }
