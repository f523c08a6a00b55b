#include "workloads/packet_filter.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <memory>
#include <pcap/pcap.h>
#include <vector>

#include <weir/abi/packet.h>

#include "base/error.hpp"

namespace weir {

std::function<bool(std::span<const std::uint8_t>)> compile_filter(const std::string& expression) {
  const std::unique_ptr<pcap_t, decltype(&pcap_close)> compiler(pcap_open_dead(DLT_EN10MB, WEIR_MAX_MTU), pcap_close);
  bpf_program program{};
  if (pcap_compile(compiler.get(), &program, expression.c_str(), 1, PCAP_NETMASK_UNKNOWN) != 0)
    throw InputError(
        fmt::format("the filter '{}' is not one of tcpdump's: {}", expression, pcap_geterr(compiler.get())));
  std::vector<bpf_insn> code(program.bf_insns, program.bf_insns + program.bf_len);
  pcap_freecode(&program);
  // Offsets that high stand for what Linux knows of a live packet.
  if (std::ranges::any_of(code, [](const bpf_insn& step) {
        return BPF_CLASS(step.code) == BPF_LD && BPF_MODE(step.code) == BPF_ABS && step.k >= 0xfffff000;
      }))
    throw InputError(
        fmt::format("the filter '{}' asks for more than a frame holds; use 'port' for its direction", expression));
  return [code = std::move(code)](std::span<const std::uint8_t> frame) {
    return bpf_filter(code.data(), frame.data(), frame.size(), frame.size()) != 0;
  };
}

}  // namespace weir
