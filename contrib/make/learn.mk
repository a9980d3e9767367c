.PHONY: bench-learn

# Needs a model: a local one, or the one that the file LEARN_CONFIG names, with its
# key in the environment. Each run and each review is logged on stderr.
LEARN_RUNS ?= 1
bench-learn: build
	@PATH='$(CURDIR)/bin':$$PATH go run ./contrib/bench/learn -n $(LEARN_RUNS) -config '$(LEARN_CONFIG)' contrib/bench/learn/suite $(FAMILIES)
