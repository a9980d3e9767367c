#!/bin/sh
# systemd-analyze exits 0 on many mistakes, so it must also have nothing to say.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export HOME="$work" XDG_RUNTIME_DIR="$work" HERMES_HOME="$work/my 100% \$home"
program="$work/50% of bin/hermes-cron"
mkdir "${program%/*}"
cp "$1/hermes-cron" "$program"
for when in 'every night at 2:30am Central time' 'every 90 minutes' 'in 2 hours' 'every 10 minutes'; do
	"$program" add "$when" --name "10% $when" --command true >/dev/null 2>&1
done
"$program" systemd --dir "$work/tick"
"$program" systemd --dir "$work/each" --per-job
said=$(systemd-analyze --user verify "$work"/tick/* 2>&1 && systemd-analyze --user verify "$work"/each/* 2>&1) || said="failed: $said"
test -z "$said" || { echo "$said"; exit 1; }
echo ok
