PREFIX ?= /usr/local
BIN ?= bin
COMMANDS = $(notdir $(wildcard cmd/hermes-*))
PAGES = $(wildcard man/*.md)
DATE = $(shell git log -1 --format=%cs 2>/dev/null || date +%Y-%m-%d)
ROOT = $(DESTDIR)$(PREFIX)
# SHELL:PATH, below share/, with % for the command
COMPLETIONS = bash:bash-completion/completions/% zsh:zsh/site-functions/_% fish:fish/vendor_completions.d/%.fish

.PHONY: man install install-built uninstall dist

man:
	rm -rf build/man
	go run ./contrib/roff $(DATE) build/man $(PAGES)

install: build man
	@$(MAKE) --no-print-directory install-built

install-built:
	@set -e; umask 022; mkdir -p '$(ROOT)/bin'; \
	for page in build/man/*/*; do \
		to='$(ROOT)/share/'$${page#build/}; mkdir -p "$${to%/*}"; install -m 644 $$page "$$to"; \
	done; \
	for name in $(COMMANDS); do \
		install -m 755 $(BIN)/$$name '$(ROOT)/bin/'; \
		for c in $(COMPLETIONS); do \
			to='$(ROOT)/share/'$$(echo $${c#*:} | sed "s/%/$$name/"); mkdir -p "$${to%/*}"; \
			sed "s/@NAME@/$$name/g" contrib/completions/$${c%%:*} >"$$to"; \
		done; \
	done
	@echo 'installed in $(ROOT)'

uninstall:
	@for page in $(basename $(notdir $(PAGES))); do rm -f '$(ROOT)/share/man/'man$${page##*.}/$$page; done; \
	for name in $(COMMANDS); do \
		rm -f '$(ROOT)/bin/'$$name; \
		for c in $(COMPLETIONS); do rm -f '$(ROOT)/share/'$$(echo $${c#*:} | sed "s/%/$$name/"); done; \
	done

TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

dist: man
	contrib/dist '$(VERSION)' '$(LDFLAGS)' $(TARGETS)
