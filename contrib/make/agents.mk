PEERS ?= $(CURDIR)/build/peers
PEER_PACKAGES = @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 codex-legacy@npm:@openai/codex@0.146.0 \
	@earendil-works/pi-coding-agent@1.11.0
IMPORT_MB ?= 1000

.PHONY: test-peers bench-import bench-hook

# Nested, since the two versions of Codex each need a package of one name for their program.
$(PEERS)/installed:
	npm install --prefix $(PEERS) --install-strategy=nested --ignore-scripts --no-audit --no-fund $(PEER_PACKAGES)
	touch $@

# Needs Node 22.19 and ip. The real agents run in a network namespace that has only loopback. Linux only.
test-peers: $(PEERS)/installed
	go mod download
	PEER_MODULES=$(PEERS)/node_modules unshare -rn sh -c 'ip link set lo up && go test -count=1 -run TestPeers ./cmd/hermes-session'

# Needs GNU time, and three times IMPORT_MB on the disk. It fails if an import takes 100 MB of memory.
bench-import: build
	@go run ./contrib/bench/search import '$(SEARCH_CORPUS)' --megabytes $(IMPORT_MB)

bench-hook: build
	@go run ./contrib/bench/search hook '$(SEARCH_CORPUS)' --sessions $(SEARCH_SESSIONS)
