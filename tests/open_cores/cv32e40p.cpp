// CV32E40P on memory with no wait states: each request is granted at once, and answered in the next cycle.
#include "Vcore.h"
#include "board.hpp"

int main(int /*count*/, char** arguments) {
  Board board(RAM_BASE, arguments[1]);
  Vcore core;
  core.boot_addr_i = RAM_BASE;
  core.fetch_enable_i = core.instr_gnt_i = core.data_gnt_i = 1;
  for (std::uint64_t cycle = 0; board.is_running(); ++cycle) {
    core.rst_ni = cycle == 0 || cycle > 4;
    core.eval();
    const bool fetches = core.instr_req_o && cycle > 4;
    const bool accesses = core.data_req_o && cycle > 4;
    const std::uint32_t code = fetches ? board.read<std::uint32_t>(core.instr_addr_o) : 0;
    const std::uint32_t data = accesses && !core.data_we_o ? board.read<std::uint32_t>(core.data_addr_o) : 0;
    if (accesses && core.data_we_o) board.write(core.data_addr_o, core.data_wdata_o, core.data_be_o);

    tick(core, core.clk_i);
    core.instr_rvalid_i = fetches;
    core.instr_rdata_i = code;
    core.data_rvalid_i = accesses;
    core.data_rdata_i = data;
  }
}
