ORIGINAL_VERSION ?= 0.19.0
ORIGINAL ?= $(CURDIR)/build/original

.PHONY: test-interop test-batch test-import-large

# The Python original, in an environment of its own, with its source for the skills that only that has.
$(ORIGINAL)/source:
	python3 -m venv $(ORIGINAL)
	$(ORIGINAL)/bin/pip install -q hermes-agent==$(ORIGINAL_VERSION)
	$(ORIGINAL)/bin/pip download -q --no-deps --no-binary hermes-agent -d $(ORIGINAL) hermes-agent==$(ORIGINAL_VERSION)
	cd $(ORIGINAL) && tar xzf hermes_agent-*.tar.gz && mv hermes_agent-$(ORIGINAL_VERSION) source

test-interop: $(ORIGINAL)/source
	PATH="$$PATH:$(ORIGINAL)/bin" ORIGINAL_SOURCE=$< go test -count=1 -run TestOriginal ./cmd/hermes-config

test-batch:
	HERMES_TEST_SSHD=$(SSHD) go test -count=1 -run TestBatch ./cmd/hermes-config

test-import-large:
	HERMES_STRESS=1 go test -count=1 -v -run TestLargeImport ./cmd/hermes-config
