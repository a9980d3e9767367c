.PHONY: test-memory-stress bench-memory

# 200 parallel adds and 500 kills in mid-write; make test runs a tenth of each.
test-memory-stress:
	HERMES_STRESS=1 go test -count=1 -v -run 'Parallel|Killed|FullDisk' ./cmd/hermes-mem

bench-memory: build
	@go test -run '^$$' -bench List -benchtime 1000x ./cmd/hermes-mem | awk '/^BenchmarkList/ { \
		print "| Command | Median of " $$2 " | Against an empty Go program |\n|---|---|---|"; \
		printf "| empty Go program | %.2f ms | 1.0 |\n| `hermes-mem list` | %.2f ms | %.1f |\n", $$3, $$5, $$5 / $$3; found = 1 } \
		END { exit !found }'
