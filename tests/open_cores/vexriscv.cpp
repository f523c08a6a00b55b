// VexRiscv on block RAM. Each of its two Wishbone buses gets an answer in the next cycle, and then one word a cycle
// for as long as a burst lasts.
#include "Vcore.h"
#include "board.hpp"

namespace {

constexpr unsigned kBurstGoesOn = 2;

struct Answer {
  bool acknowledges = false;
  std::uint32_t data = 0;
};

Answer read(Board& board, bool asks, bool is_acknowledged, unsigned cycle_type, std::uint32_t word) {
  if (!asks || (is_acknowledged && cycle_type != kBurstGoesOn)) return {};
  return {true, board.read<std::uint32_t>(4 * (is_acknowledged ? word + 1 : word))};
}

}  // namespace

int main(int /*count*/, char** arguments) {
  Board board(RAM_BASE, arguments[1]);
  Vcore core;
  core.externalResetVector = RAM_BASE;
  for (std::uint64_t cycle = 0; board.is_running(); ++cycle) {
    core.reset = cycle < 4;
    core.eval();
    const Answer code = read(board, core.iBusWishbone_STB && !core.reset, core.iBusWishbone_ACK, core.iBusWishbone_CTI,
                             core.iBusWishbone_ADR);
    const bool asks = core.dBusWishbone_STB && !core.reset;
    Answer data{asks && !core.dBusWishbone_ACK};
    if (!core.dBusWishbone_WE) {
      data = read(board, asks, core.dBusWishbone_ACK, core.dBusWishbone_CTI, core.dBusWishbone_ADR);
    } else if (data.acknowledges) {
      board.write(4 * core.dBusWishbone_ADR, core.dBusWishbone_DAT_MOSI, core.dBusWishbone_SEL);
    }

    tick(core, core.clk);
    core.iBusWishbone_ACK = code.acknowledges;
    core.iBusWishbone_DAT_MISO = code.data;
    core.dBusWishbone_ACK = data.acknowledges;
    core.dBusWishbone_DAT_MISO = data.data;
  }
}
