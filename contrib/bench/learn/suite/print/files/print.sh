#!/bin/sh
# Prints a file from the tray that works.
if [ "${1:-}" != --tray ] || [ "${2:-}" != 2 ]; then
	echo 'paper jam' >&2
	exit 1
fi
echo "$3" >>printed
echo "printed $3"
