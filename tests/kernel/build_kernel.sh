#!/usr/bin/env bash
# Builds a small Linux with gpio-sim, virtual radios and a loopback sound card, as FOLDER/bzImage, unless it is there.
# Usage: build_kernel.sh FOLDER
set -euo pipefail
cache=$(realpath -m "$1")
mkdir -p "$cache"

options="64BIT PRINTK TTY SERIAL_8250 SERIAL_8250_CONSOLE BINFMT_ELF BINFMT_SCRIPT MULTIUSER FUTEX EPOLL SIGNALFD
TIMERFD EVENTFD SHMEM TMPFS TMPFS_XATTR TMPFS_POSIX_ACL PROC_FS PROC_SYSCTL SYSFS DEVTMPFS DEVTMPFS_MOUNT FILE_LOCKING
INOTIFY_USER FHANDLE POSIX_TIMERS HIGH_RES_TIMERS NO_HZ_IDLE ADVISE_SYSCALLS MEMBARRIER RSEQ UNIX98_PTYS SYSVIPC
POSIX_MQUEUE KEYS PCI ACPI NET UNIX INET VIRTIO_MENU VIRTIO_PCI NET_9P NET_9P_VIRTIO NETWORK_FILESYSTEMS 9P_FS
CONFIGFS_FS GPIOLIB GPIO_CDEV GPIO_SIM CGROUPS CGROUP_PIDS CGROUP_SCHED FAIR_GROUP_SCHED SCHED_AUTOGROUP BPF_SYSCALL
CGROUP_BPF NAMESPACES UTS_NS IPC_NS PID_NS NET_NS USER_NS SECCOMP SECCOMP_FILTER PREEMPT BLOCK BLK_DEV VIRTIO_BLK
EXT4_FS EXT4_FS_POSIX_ACL VFAT_FS NLS_CODEPAGE_437 NLS_ISO8859_1 SOUND SND SND_DRIVERS SND_ALOOP KERNEL_GZIP
PACKET IPV6 NETDEVICES WIRELESS CFG80211 MAC80211 WLAN MAC80211_HWSIM RFKILL"

if [ -f "$cache/bzImage" ] && [ "$(cat "$cache/options" 2>/dev/null)" = "$options" ]; then exit; fi
echo "Building the kernel: some minutes, once."
tar -C "$cache" -xf /usr/src/linux-source-6.12.tar.xz --exclude='*/drivers/gpu/drm/amd'/{include,display/dc} \
    --exclude='*/boot/dts/*'
(
    cd "$cache/linux-source-6.12"
    make -s tinyconfig
    scripts/config --disable KERNEL_XZ
    for option in $options; do scripts/config --enable "$option"; done
    make -s olddefconfig
    make -s -j"${JOBS:-$(nproc)}" bzImage
)
mv "$cache/linux-source-6.12/arch/x86/boot/bzImage" "$cache/"
echo "$options" >"$cache/options"
rm -rf "$cache/linux-source-6.12"
