# Both benchmarks need sqlite3, and the second GNU time.
SEARCH_SESSIONS ?= 10000
SEARCH_CORPUS ?= build/bench/search

.PHONY: bench-search-quality bench-search-speed

# LOCOMO is a folder of its conversations. EMBEDDINGS_URL adds a row with embeddings.
bench-search-quality:
	@test -n '$(LOCOMO)' || { echo 'usage: make $@ LOCOMO=DIR [EMBEDDINGS_URL=URL EMBEDDINGS_MODEL=NAME]'; exit 2; }
	@go run ./contrib/bench/search quality '$(LOCOMO)' --url '$(EMBEDDINGS_URL)' --model '$(or $(EMBEDDINGS_MODEL),default)'

bench-search-speed: build
	@go run ./contrib/bench/search speed '$(SEARCH_CORPUS)' --sessions $(SEARCH_SESSIONS)
