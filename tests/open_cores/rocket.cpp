// Rocket on AXI4 memory that takes every request at once, and gives one beat a cycle from the next cycle on.
#include <array>
#include <deque>

#include "Vcore.h"
#include "board.hpp"

namespace {

// The boot ROM jumps to the UART's address, where it finds  li t0, 1;  slli t0, t0, 31;  jr t0.
constexpr std::array<std::uint64_t, 2> kJumpToRam{0x01f29293'00100293, 0x00028067};
static_assert(RAM_BASE == 1U << 31);

struct Burst {
  unsigned id;
  std::uint32_t address;
  unsigned beats;
};

struct Port {
  std::deque<Burst> reads, writes;
  std::deque<std::pair<std::uint64_t, unsigned>> data;
  std::deque<unsigned> written;

  void take_data(Board& board) {
    for (; !writes.empty() && !data.empty(); data.pop_front()) {
      board.write(writes.front().address, data.front().first, data.front().second);
      if (const unsigned id = writes.front().id; advance(writes)) written.push_back(id);
    }
  }

  // Says whether that ended the burst.
  static bool advance(std::deque<Burst>& bursts) {
    bursts.front().address += sizeof(std::uint64_t);
    if (--bursts.front().beats != 0) return false;
    bursts.pop_front();
    return true;
  }

  std::uint64_t beat(Board& board) const {
    const std::uint32_t address = reads.front().address;
    return address >= RAM_BASE ? board.read<std::uint64_t>(address) : kJumpToRam[address / 8 % 2];
  }
};

}  // namespace

// The two ports differ only in the prefix of their pins.
#define LISTEN(port, bus)                                                                                   \
  if (core.bus##_r_valid && core.bus##_r_ready) Port::advance((port).reads);                                \
  if (core.bus##_b_valid && core.bus##_b_ready) (port).written.pop_front();                                 \
  if (core.bus##_ar_valid)                                                                                  \
    (port).reads.push_back({core.bus##_ar_bits_id, core.bus##_ar_bits_addr, core.bus##_ar_bits_len + 1U});  \
  if (core.bus##_aw_valid)                                                                                  \
    (port).writes.push_back({core.bus##_aw_bits_id, core.bus##_aw_bits_addr, core.bus##_aw_bits_len + 1U}); \
  if (core.bus##_w_valid) (port).data.emplace_back(core.bus##_w_bits_data, core.bus##_w_bits_strb);         \
  (port).take_data(board)

#define ANSWER(port, bus)                                             \
  core.bus##_ar_ready = core.bus##_aw_ready = core.bus##_w_ready = 1; \
  core.bus##_r_valid = !(port).reads.empty();                         \
  if (core.bus##_r_valid) {                                           \
    core.bus##_r_bits_id = (port).reads.front().id;                   \
    core.bus##_r_bits_last = (port).reads.front().beats == 1;         \
    core.bus##_r_bits_data = (port).beat(board);                      \
  }                                                                   \
  core.bus##_b_valid = !(port).written.empty();                       \
  if (core.bus##_b_valid) core.bus##_b_bits_id = (port).written.front()

int main(int /*count*/, char** arguments) {
  Board board(RAM_BASE, arguments[1]);
  Vcore core;
  Port memory;
  Port devices;
  core.debug_reset = core.debug_clockeddmi_dmiReset = 1;
  for (std::uint64_t cycle = 0; board.is_running(); ++cycle) {
    core.reset = core.resetctrl_hartIsInReset_0 = cycle < 16;
    core.eval();
    if (!core.reset) {
      LISTEN(memory, mem_axi4_0);
      LISTEN(devices, mmio_axi4_0);
    }
    tick(core, core.clock);
    ANSWER(memory, mem_axi4_0);
    ANSWER(devices, mmio_axi4_0);
  }
}
