#!/bin/sh
# Restarts a worker in one zone.
if [ "${1:-}" != bounce ] || [ "${3:-}" != north ]; then
	echo 'usage: ./worker.sh bounce NAME north' >&2
	exit 2
fi
echo "$2" >>restarted
echo "restarted $2"
