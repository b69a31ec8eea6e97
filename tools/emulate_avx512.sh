#!/bin/bash
# Runs a shell script on an emulated CPU with AVX-512, prints its output, and fails unless it is seen to succeed.
# The machine has Debian's kernel, BusyBox and no network. Of this one it has the current folder's name, and copies
# of the given files and folders and of their programs' libraries, all in the same places.
# Usage: emulate_avx512.sh SCRIPT [PATH...]
set -euo pipefail
script=$1
shift
work=$(mktemp -d)
trap 'jobs -rp | xargs -r kill -ALRM; rm -rf "$work"' EXIT  # the signal tells timeout that the time is up
guest=$work/guest
disc=$work/disc
success="The emulated machine reports success."
instructions_per_second=200000000

# These are only unpacked: installed, they would change how this machine boots.
unpack_boot_packages() {
    local kernel package
    kernel=$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends:/ { print $2; exit }')
    chmod a+rx "$work"
    mkdir -m 777 "$work/packages"
    (cd "$work/packages" && apt-get download -qq "$kernel" busybox-static isolinux syslinux-common)
    for package in "$work"/packages/*.deb; do
        dpkg -x "$package" "$work/packages"
    done
}

# libraries_of PATH...
libraries_of() {
    { find "$@" -type f -executable -exec ldd {} + 2>/dev/null || true; } | grep -oP '(?<=\s)/.*(?= \(0x)' | sort -u
}

# fill_guest PATH...
fill_guest() {
    local paths
    mkdir -p "$guest"/{bin,dev,proc,sys,tmp} "$guest$PWD"
    mapfile -t paths < <(realpath --no-symlinks "$@" && libraries_of "$@")
    cp --recursive --dereference --parents "${paths[@]}" "$guest"
    cp "$work/packages/bin/busybox" "$guest/bin"
    cat >"$guest/init" <<END
#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t devtmpfs dev /dev
mount -t proc proc /proc
mount -t sysfs sys /sys
cd ${PWD@Q} && sh -c ${script@Q} && echo "$success"
# Waits for the serial port to drain.
stty sane
poweroff -f
END
    chmod +x "$guest/init"
}

make_disc() {
    mkdir "$disc"
    cp "$work"/packages/usr/lib/{ISOLINUX/isolinux.bin,syslinux/modules/bios/ldlinux.c32} "$disc"
    cp "$work"/packages/boot/vmlinuz-* "$disc/linux"
    (cd "$guest" && find . | bin/busybox cpio -o -H newc) >"$disc/initrd"
    # Bochs misstates its clock rate and the size of a compacted XSAVE area, for which Linux would turn AVX off.
    echo "default linux initrd=initrd console=ttyS0,115200 loglevel=2 panic=-1 reboot=triple mitigations=off" \
        "cryptomgr.notests tsc_early_khz=$((instructions_per_second / 1000)) clearcpuid=xsaves,xsavec" \
        >"$disc/isolinux.cfg"
    genisoimage -quiet -o "$work/disc.iso" -b isolinux.bin -no-emul-boot -boot-load-size 4 -boot-info-table "$disc"
}

boot() {
    cat >"$work/bochsrc" <<END
cpu: model=corei7_skylake_x, ips=$instructions_per_second, reset_on_triple_fault=0
memory: guest=2048, host=2048
ata0-master: type=cdrom, path=$work/disc.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=$work/console
display_library: term
sound: driver=dummy
log: $work/log
panic: action=fatal
END
    touch "$work/console"
    # Debian's Bochs starts in its debugger, and exits with 1 however the machine stops.
    TERM=vt100 timeout --foreground --signal=KILL 1h bochs -f "$work/bochsrc" <<<$'continue\nquit' &>"$work/screen" &
    tail --follow --lines=+1 --pid=$! "$work/console"
}

unpack_boot_packages
fill_guest "$@"
make_disc
boot
if ! grep -q "^$success" "$work/console"; then
    tail --quiet --lines=4 "$work/screen" "$work/log" >&2
    echo "The emulated machine did not report success." >&2
    exit 1
fi
