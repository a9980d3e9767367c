#!/usr/bin/env bash
# Times what listening costs the next run on a local server with one slot. The
# answers are one word, so the time is that of reading the prompt, and of waiting.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HERMES_HOME=$scratch/home
cd "$scratch"

ask() { hermes-run -n "${@:2}" "What is $1 + 1? Answer with the number alone." >/dev/null; }
listened() { hermes-learn review --queue --wait --quiet; }
timed() {
	TIMEFORMAT="| $1 | %1R |"
	{ time "${@:2}" 2>&3; } 3>&2 2>&1 # the row goes to stdout, and the command keeps stderr
}

echo '| What | Seconds |'
echo '|---|---|'
timed 'a first run' ask 1 --no-learn
timed 'a run after one that was not listened to' ask 2
sleep 2
timed 'a run that interrupts listening' ask 3
timed 'listening to those two messages' listened
timed 'a run after listening has ended' ask 4 --no-learn
