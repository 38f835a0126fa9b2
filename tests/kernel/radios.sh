#!/bin/sh
# Inside the guest: gives the router and the phone a radio each, out of NetworkManager's sight. The box keeps wlan0.
set -eu
ip netns add router
iw phy phy1 set netns name router
ip netns add phone
iw phy phy2 set netns name phone
