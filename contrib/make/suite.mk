SOAK_ROUNDS ?= 200
FUZZTIME ?= 20s

.PHONY: test-soak test-install fuzz

# In a mount namespace, so that the full disk and the read-only home are real. Linux only.
test-soak:
	@disk=$$(mktemp -d) && trap 'rmdir "$$disk"' EXIT && SOAK_DISK=$$disk SOAK_ROUNDS=$(SOAK_ROUNDS) \
	unshare -rm sh -c 'mount -t tmpfs -o size=64m soak "$$SOAK_DISK" && go test -count=1 -v -timeout 1h -run Soak ./cmd/internal/suite'

# Tests what is committed, since it begins with a clone.
test-install:
	HERMES_TEST_INSTALL=1 GOCACHE=$$(go env GOCACHE) GOMODCACHE=$$(go env GOMODCACHE) go test -count=1 -timeout 30m -run Install ./cmd/internal/suite

fuzz:
	@git grep -oE '^func Fuzz\w+' -- '*_test.go' | while IFS=: read -r file func; do \
		go test -run '^$$' -fuzz "^$${func#func }$$" -fuzztime $(FUZZTIME) ./$${file%/*} || exit; done
