# The params of the MPI library, which a system passes to its ranks in their environment.
params:
  eager_limit: {default: 128 KiB, type: size, max: 16 MiB, description: The longest MPI message that is short}
  unexpected_messages: {default: 16000, type: count, max: 1048576, description: Messages that a rank holds for later receives}
  unexpected_bytes: {default: 32 MiB, type: size, max: 1 GiB, description: The data of the short ones among them}
  algorithms: {default: "", description: "What collectives use at every size, as in allreduce=ring,bcast=chain"}
