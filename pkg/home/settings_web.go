package home

import "time"

// WebSettings says which private addresses may be read, and who answers searches.
type WebSettings struct {
	Allow   []string `toml:"allow"` // hosts, HOST:PORT pairs and networks
	Timeout Duration `toml:"timeout"`
	Search  string   `toml:"search" enum:"searxng,brave,tavily,none"`
	URL     string   `toml:"url"` // of the search service
	KeyEnv  string   `toml:"key_env"`
}

func defaultWeb() WebSettings { return WebSettings{Timeout: Duration{30 * time.Second}} }

// SearchEngine returns the service that web.search names, else the first whose
// usual variable is set, else "".
func (h *Home) SearchEngine() string {
	switch name := h.Settings.Web.Search; {
	case name == "none":
		return ""
	case name != "":
		return name
	case h.Getenv("SEARXNG_URL") != "":
		return "searxng"
	case h.Getenv("BRAVE_SEARCH_API_KEY") != "", h.Getenv("BRAVE_API_KEY") != "":
		return "brave"
	case h.Getenv("TAVILY_API_KEY") != "":
		return "tavily"
	}
	return ""
}
