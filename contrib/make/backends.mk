# The conformance suite on an sshd that the test starts, and on a container if one is named.
SSHD ?= /usr/sbin/sshd
CONTAINER ?=

.PHONY: test-backends
test-backends:
	HERMES_TEST_SSHD=$(SSHD) HERMES_TEST_CONTAINER=$(CONTAINER) go test -count=1 -v -run TestConformance ./pkg/shell
