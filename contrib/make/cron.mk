.PHONY: test-schedules test-cron-daemon test-systemd-units bench-cron

# SCHEDULES is a further table like testdata/cron/firings.tsv, which make test checks.
test-schedules:
	@test -n '$(SCHEDULES)' || { echo 'usage: make $@ SCHEDULES=FILE'; exit 2; }
	HERMES_SCHEDULES='$(abspath $(SCHEDULES))' go test -count=1 -v -run OutsideTable ./pkg/schedule

# Needs root and Debian's cron, and takes up to a minute.
test-cron-daemon: build
	unshare --mount contrib/bench/cron/daemon.sh bin

test-systemd-units: build
	contrib/bench/cron/units.sh bin

# Needs GNU time and GNU date.
bench-cron: build
	@contrib/bench/cron/tick.sh bin
