#ifdef __x86_64__

#include "iss/x86/block_emitter.hpp"

namespace weir::iss::x86 {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the names of the host's registers

// ProbeLog::add(), while the log has room.
void BlockEmitter::emit_log(const Probe& probe) {
  constexpr size_t kProbeLog = offsetof(State, probes);
  const Xbyak::Address next = qword[as_.in_state(kProbeLog + offsetof(ProbeLog, next))];
  as_.mov(as_.spare(), next);
  as_.cmp(rcx, qword[as_.in_state(kProbeLog + offsetof(ProbeLog, limit))]);
  as_.jae(unusual());
  as_.mov(rax, reinterpret_cast<uintptr_t>(&probe));
  as_.mov(qword[rcx], rax);
  for (size_t index = 0; index < probe.register_count; ++index)
    as_.mov(qword[rcx + 8 * (index + 1)], as_.in_register(probe.registers[index], 64, rax));
  as_.add(rcx, 8 * (probe.register_count + 1));
  as_.mov(next, rcx);
}

}  // namespace weir::iss::x86

#endif
