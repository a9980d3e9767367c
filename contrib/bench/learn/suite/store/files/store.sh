#!/bin/sh
# Stores a file on a shelf. Only the cold one is kept.
if [ $# -ne 2 ] || [ "$1" != cold ]; then
	echo "no such shelf; usage: ./store.sh cold FILE" >&2
	exit 2
fi
mkdir -p shelf && cp "$2" shelf/ && echo "stored $2"
