#!/bin/sh
# Host 0 sends a file to host 1, which hashes it on its NIC if it has one.
set -e
seq 100000 >/tmp/numbers
if [ "$1" = 0 ]; then
  ping -c 1 10.0.0.2
  sleep 1
  nc 10.0.0.2 5000 </tmp/numbers
else
  nc -l -p 5000 -e sh -c 'cat >/tmp/received'
  cmp /tmp/numbers /tmp/received
  if grep -q active-nic /sys/class/net/eth0/device/of_node/compatible; then
    nic-md5sum /tmp/received | md5sum -c
  fi
  echo "the file arrived whole"
fi
