# Tests against other people's programs, which npm installs in NPM_DIR.
NPM_DIR ?= build/npm
NPM_PACKAGES = @modelcontextprotocol/server-everything@2026.8.31 @modelcontextprotocol/server-filesystem@2026.8.31 \
	@modelcontextprotocol/sdk@1 mem0ai@3.3.1 @honcho-ai/sdk@2.5.0
WITH_NODE = HERMES_NODE_MODULES='$(abspath $(NPM_DIR))/node_modules'

.PHONY: test-mcp test-outside-memory

$(NPM_DIR)/node_modules:
	npm install --prefix '$(NPM_DIR)' --no-audit --no-fund --ignore-scripts --legacy-peer-deps $(NPM_PACKAGES)

test-mcp: $(NPM_DIR)/node_modules
	$(WITH_NODE) go test -count=1 -run Reference ./cmd/hermes-mcp

test-outside-memory: $(NPM_DIR)/node_modules
	$(WITH_NODE) go test -count=1 -run OfficialSDKs ./cmd/hermes-run
