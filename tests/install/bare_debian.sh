#!/bin/bash
# Tries each way to install the last commit on a Debian 12 that has nothing else. It needs root.
# Usage: bare_debian.sh PACKAGE.deb
set -euo pipefail
package=$(readlink -f "$1")
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT

# inside ROOT COMMANDS. The mounts end with the namespace.
inside() {
    echo "== $2"
    unshare --mount --pid --fork --mount-proc="$1/proc" \
        chroot "$1" env -i HOME=/root PATH=/usr/sbin:/usr/bin bash -euo pipefail -c "$2"
}

# try_installed ROOT PREFIX
try_installed() {
    local sample=$2/share/tensorscope/samples/digits
    inside "$1" "$2/bin/tensorscope run $sample --inputs $sample/example.npz"
    inside "$1" "$2/bin/tensorscope screenshot $sample --run --view graph -o /tmp/graph.png; test -s /tmp/graph.png"
    inside "$1" "zgrep -q screenshot $2/share/man/man1/tensorscope.1.gz"
}

debootstrap --variant=minbase bookworm "$work/user" >/dev/null
cp -a "$work/user" "$work/developer"

cp "$package" "$work/user/tensorscope.deb"
inside "$work/user" "apt-get update -qq; apt-get install -y -qq --no-install-recommends /tensorscope.deb >/dev/null"
try_installed "$work/user" /usr

git clone -q "file://$repository" "$work/developer/checkout"
inside "$work/developer" "time /checkout/dev run"
inside "$work/developer" "time /checkout/dev test"
inside "$work/developer" "cmake --install /checkout/build --prefix /opt/first; rm -r /checkout; mv /opt/first /opt/moved"
try_installed "$work/developer" /opt/moved
echo "All three ways work."
