.PHONY: bench-skills-quality bench-skills-speed test-skills-ref

# SKILLS is a folder of published skills; the queries' labels are names in it.
bench-skills-quality bench-skills-speed: bench-skills-%: build
	@test -n '$(SKILLS)' || { echo 'usage: make $@ SKILLS=DIR'; exit 2; }
	@go run ./contrib/bench/skills $* '$(SKILLS)'

# The specification's own validator, from the package skills-ref, judges the
# bundled skills and one that hermes-skill creates.
SKILLS_REF ?= agentskills
test-skills-ref: build
	@home=$$(mktemp -d) && trap 'rm -r "$$home"' EXIT && \
	printf '%s\n' --- 'description: Use when: a --- b' 'version: 2' 'tags: [a, b]' 'deps: []' --- Steps. | \
		HOME=$$home HERMES_HOME=$$home bin/hermes-skill new made && \
	for skill in share/skills/* "$$home/skills/made"; do $(SKILLS_REF) validate "$$skill" || exit; done
