#!/bin/sh
# Creates an account in a group.
if [ "${1:-}" != staff ]; then
	echo 'no such group' >&2
	exit 1
fi
echo "$2" >>accounts
echo "created $2"
