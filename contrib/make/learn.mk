.PHONY: bench-learn bench-listen bench-rules bench-next-run test-page

# Needs a model: one as for make try, or the one that the file LEARN_CONFIG names, with its
# key in the environment. Each run and each review is logged on stderr.
LEARN_RUNS ?= 1
bench-learn: build
	@PATH='$(CURDIR)/bin':$$PATH $(if $(LEARN_CONFIG),,contrib/with-model) go run ./contrib/bench/learn -n $(LEARN_RUNS) -config '$(LEARN_CONFIG)' $(BENCHFLAGS) \
		contrib/bench/learn/suite $(FAMILIES)

# LESSONS is a further file of messages, such as a public set. Without LEARN_CONFIG
# the model is found or provided as for make try. Each message is logged on stderr.
bench-listen: build
	@PATH='$(CURDIR)/bin':$$PATH $(if $(LEARN_CONFIG),,contrib/with-model) go run ./contrib/bench/listen -config '$(LEARN_CONFIG)' $(BENCHFLAGS) \
		contrib/bench/listen/*.jsonl $(LESSONS)

# Needs Python, and a model as for bench-listen. RULES is a file of coding conventions in MemoryCode's form.
bench-rules: build
	@PATH='$(CURDIR)/bin':$$PATH $(if $(LEARN_CONFIG),,contrib/with-model) python3 -B contrib/bench/rules/main.py '$(RULES)' '$(LEARN_CONFIG)'

# Needs a local server with one slot, which is what contrib/local-model starts.
bench-next-run: build
	@PATH='$(CURDIR)/bin':$$PATH contrib/with-model contrib/bench/listen/next-run.sh

# Needs chromium on PATH.
test-page:
	HERMES_TEST_BROWSER=1 go test -count=1 -run TestPage ./cmd/hermes-learn
