#!/bin/sh
# Inside the guest, as process 1: a Pi's chip is there before anything starts, so this one is too.
set -eu
mount -t sysfs sysfs /sys
mount -t configfs configfs /sys/kernel/config
cd /sys/kernel/config/gpio-sim
mkdir -p header/bank
printf pinctrl-bcm2711 >header/bank/label # a Pi 4's
echo 28 >header/bank/num_lines
echo 1 >header/live
cd /
exec "$@"
