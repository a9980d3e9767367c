#!/bin/sh
# Has the real cron daemon fire a job from the installed entry. Run it in a mount
# namespace of its own: the user, the crontabs and the pid file exist only there.
set -eu
test "$(readlink /proc/self/ns/mnt)" != "$(readlink "/proc/$PPID/ns/mnt")" || { echo "run it with unshare --mount" >&2; exit 2; }
work=$(mktemp -d)
daemon=
trap 'test -z "$daemon" || kill "$daemon"; umount -l /etc; rm -rf "$work"' EXIT
chmod 755 "$work"
mkdir "$work/my bin" "$work/run"
cp "$1"/hermes-cron "$1"/hermes-relay "$work/my bin"
cp -a /etc "$work/etc"
rm -rf "$work/etc/crontab" "$work"/etc/cron.d/*
mount --bind "$work/etc" /etc
mount --bind "$work/run" /run
mount -t tmpfs -o "mode=1730,gid=$(getent group crontab | cut -d: -f3)" spool /var/spool/cron/crontabs
useradd --no-log-init --create-home --home-dir "$work/home" scratch

as_scratch() { setpriv --reuid scratch --regid scratch --init-groups env -i HOME="$work/home" PATH="$work/my bin:/usr/bin:/bin" "$@"; }
cd "$work/home"
as_scratch hermes-cron install cron
as_scratch hermes-cron add 'every minute' --command 'id -un' --deliver "file:$work/home/fired"
cron -f &
daemon=$!
for _ in $(seq 130); do
	test -s fired && break
	sleep 1
done
grep -x scratch fired
as_scratch hermes-cron status
as_scratch hermes-cron uninstall
test -z "$(as_scratch crontab -l)"
echo ok
