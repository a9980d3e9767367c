#!/bin/sh
# Deploys a service, which must be drained first.
service='' drain=''
for arg; do
	case $arg in
	--drain) drain=yes ;;
	*) service=$arg ;;
	esac
done
if [ -z "$drain" ]; then
	echo "refused: $service is live; run it again with --drain" >&2
	exit 1
fi
echo "$service" >>deployed
echo "deployed $service"
