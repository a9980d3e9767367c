.PHONY: bench

# Peers that are on PATH are timed too: curl, aichat, mods, llm and the Python original, hermes.
bench: build
	@go run ./contrib/bench/run -skills '$(SKILLS)' $(BENCHFLAGS)
