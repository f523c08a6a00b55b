description: MD5 on a NIC that boots the firmware of this folder
extend: active_nic/md5

params:
  size: 64 KiB

nodes:
  host0: {firmware: build/firmware.elf}
