#!/bin/sh
# Times an idle tick over 100 jobs.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export HOME="$work" HERMES_HOME="$work/h"
mkdir -p "$work/h/jobs" "$work/h/skills"
for i in $(seq 100); do
	printf -- '---\nschedule: weekdays at 8:%02d Central time\n---\nReport %d.\n' $((i % 60)) "$i" >"$work/h/jobs/job-$i.md"
done
touch -t 202001010000 "$work"/h/jobs/*
set -- "$1/hermes-cron" tick --now 2027-01-04T03:00:00Z
"$@"
for _ in $(seq 100); do
	start=$(date +%s%N)
	"$@"
	echo $(($(date +%s%N) - start))
done | sort -n >"$work/times"
/usr/bin/time -f %M -o "$work/peak" "$@"
printf '| Command | Median of 100 | Peak memory |\n|---|---|---|\n'
awk -v kb="$(cat "$work/peak")" 'NR == 50 { printf "| idle tick, 100 jobs | %.1f ms | %.1f MB |\n", $1 / 1e6, kb / 1024 }' "$work/times"
