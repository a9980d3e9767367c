#!/bin/sh
# Times ticks over 100 jobs, none of which is due.
set -eu
cron=$1/hermes-cron
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export HOME="$work" HERMES_HOME="$work/h"
mkdir -p "$work/h/jobs" "$work/h/skills"
# The ticks go by the real clock, since with --now they keep no cache.
yesterday=$(LC_ALL=C TZ=America/Chicago date -d yesterday +%A)
for i in $(seq 100); do
	printf -- '---\nschedule: every %s at 8:%02d Central time\n---\nReport %d.\n' "$yesterday" $((i % 60)) "$i" >"$work/h/jobs/job-$i.md"
done
touch -t 202001010000 "$work"/h/jobs/*
"$cron" tick

forget_due_times() { rm "$work/h/var/cache/cron.json"; }

# measure LABEL COMMAND prints a row for ticks that each follow COMMAND.
measure() {
	for _ in $(seq 100); do
		"$2"
		start=$(date +%s%N)
		"$cron" tick
		echo $(($(date +%s%N) - start))
	done | sort -n >"$work/times"
	"$2"
	/usr/bin/time -f %M -o "$work/peak" "$cron" tick
	awk -v label="$1" -v kb="$(cat "$work/peak")" 'NR == 50 { printf "| %s | %.1f ms | %.1f MB |\n", label, $1 / 1e6, kb / 1024 }' "$work/times"
}

printf '| Command | Median of 100 | Peak memory |\n|---|---|---|\n'
measure 'idle tick, 100 jobs' true
measure 'the first of each hour, which reads every job' forget_due_times
