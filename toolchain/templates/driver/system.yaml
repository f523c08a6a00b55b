description: Two Linux hosts with this driver
extend: linux/net
nodes:
  host: {modules: [build/weir.ko], script: check.sh}
