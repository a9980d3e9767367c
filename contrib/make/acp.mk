ACP_CLIENT ?= $(CURDIR)/build/acp

.PHONY: test-acp

$(ACP_CLIENT)/installed: contrib/acp/requirements.txt
	python3 -m venv $(ACP_CLIENT)
	$(ACP_CLIENT)/bin/pip install -q -r $<
	touch $@

# hermes-acp, driven by the protocol's official Python client, whose types judge every message.
test-acp: $(ACP_CLIENT)/installed
	HERMES_ACP_PYTHON=$(ACP_CLIENT)/bin/python go test -count=1 -run TestOfficialClient ./cmd/hermes-acp
