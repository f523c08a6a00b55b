# A present-day server with a plain adapter, for nodes of the model `host`.
extend: host.yaml
set:
  host*.adapter:
    message_gap: 5 ns  # 200 million messages a second, as NVIDIA gives for ConnectX-6
    read_ahead: 16     # twice the packets that a read across the bus takes
    backlog: 4 MiB     # assumed
