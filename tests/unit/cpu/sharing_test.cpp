#include "unit/cpu/board.hpp"

namespace weir::test {
namespace {

constexpr const char* kSpin = "li t1, 1000; 8: addi t1, t1, -1; bnez t1, 8b\n";  // 2,001 instructions

ENGINE_CASE("DMA between LR and SC fails the SC, even with the same value") {
  Rig rig(engine, untimed_core());
  rig.board->at(1us, [&] { rig.board->dma_write(0x1000, {0, 0, 0, 0}); });
  rig.board->at(3us, [&] { rig.board->dma_write(0x1040, {0, 0, 0, 0}); });  // Another line.
  rig.execute(fmt::format(
      "auipc a0, 1; lr.w t0, (a0); {0} sc.w a1, a0, (a0); lr.w a2, (a0); {0} sc.w a3, a0, (a0); off", kSpin));

  CHECK(rig.cpu().reg(a1) == 1);
  CHECK(rig.cpu().reg(a2) == 0);
  CHECK(rig.cpu().reg(a3) == 0);
}

ENGINE_CASE("Another hart's store of the same value fails an SC, though it has stored there before") {
  Rig rig(engine, host_core(), {}, 2);
  rig.execute(fmt::format(R"(
      auipc a0, 1; csrr t0, mhartid; bnez t0, 1f
      {0} lr.w t0, (a0); {0} {0} {0} sc.w a1, a0, (a0); off
   1: sw zero, 0(a0); {0} {0} fence; sw zero, 0(a0); off)",
                          kSpin));
  CHECK(rig.cpu().reg(a1) == 1);
}

ENGINE_CASE("Four harts count together with AMOs and with LR and SC") {
  Rig rig(engine, embedded_core(), {}, 4);
  rig.execute(R"(
      auipc a0, 1; addi a1, a0, 256; li t1, 200; li t2, 1
   1: amoadd.w zero, t2, (a0)
   2: lr.w t0, (a1); addi t0, t0, 1; sc.w t0, t0, (a1); bnez t0, 2b
      addi t1, t1, -1; bnez t1, 1b
      off)");
  for (const std::uint64_t offset : {0x1000, 0x1100}) {
    const auto word = rig.board->ram->peek(offset, 2);
    CHECK(word[0] + 256 * word[1] == 800);
  }
}

ENGINE_CASE("A poller sleeps until the DMA write is complete") {
  Rig rig(engine, untimed_core());
  rig.board->at(5us, [&] { rig.board->dma_write(0x1000, {42, 0, 0, 0, 0, 0, 0, 0}); });
  rig.execute("auipc a0, 1; 1: lr.w a1, (a0); bnez a1, 2f; wrs.nto; j 1b; 2: off");

  CHECK(rig.cpu().reg(a1) == 42);
  CHECK(rig.cpu().counter("polling_cycles") == 5000 + 122 + 5 - 4);
  CHECK(rig.cpu().counter("instructions") == 8);
}

ENGINE_CASE("A poller wakes at the time of another hart's store") {
  Rig rig(engine, untimed_core(), {}, 2);
  rig.execute(fmt::format(R"(
      auipc a0, 1; csrr t0, mhartid; bnez t0, 1f
      lr.w a1, (a0); wrs.nto; csrr a2, mcycle; off
   1: {0} sw a0, 0(a0); {0} off)",
                          kSpin));
  CHECK(rig.cpu().reg(a2) == 3 + 2001);
}

ENGINE_CASE("A short wait for a store times out") {
  Rig rig(engine, untimed_core());
  rig.execute("auipc a0, 1; lr.w a1, (a0); wrs.sto; off");
  CHECK(rig.cpu().counter("polling_cycles") == 128);
}

ENGINE_CASE("A software interrupt from another hart ends wfi") {
  Rig rig(engine, untimed_core(), {}, 2);
  rig.execute(fmt::format(R"(
      csrr t0, mhartid; beqz t0, 1f
      csrwi mie, 8; wfi; csrr a0, mcycle; csrr a1, mip; off
   1: {} lui a0, 0x2000; li a1, 1; sw a1, 4(a0); off)",
                          kSpin));
  CHECK(rig.cpu(1).reg(a0) == 2 + 2001 + 2);
  CHECK(rig.cpu(1).reg(a1) == (0x08 | 0x80));  // The timer is pending from reset.
}

ENGINE_CASE("DMA makes the lines that it writes miss") {
  Rig rig(engine, host_core());
  rig.board->at(1500ns, [&] { rig.board->dma_write(0x1000, {1}); });
  rig.execute(
      fmt::format("auipc a0, 1; lb a1, 0(a0); lb a1, 128(a0); {0} {0} lb a1, 0(a0); lb a2, 128(a0); off", kSpin));

  CHECK(rig.cpu().reg(a1) == 1);
  CHECK(rig.cpu().counter("dcache.misses") == 3);
  CHECK(rig.cpu().counter("dcache.hits") == 1);
  CHECK(rig.cpu().counter("l2.misses") == 3 + 1 + 1);  // With a line of code and one of the page table.
}

ENGINE_CASE("Code that DMA has replaced runs after fence.i") {
  Rig rig(engine, embedded_core());
  rig.board->at(2us, [&] { rig.board->dma_write(0x100, assemble("addi a0, a0, 100", 32, 0)); });
  rig.execute(fmt::format("call 1f; {} fence.i; call 1f; off; .org 0x100; 1: addi a0, a0, 1; ret", kSpin));
  CHECK(rig.cpu().reg(a0) == 101);
}

}  // namespace
}  // namespace weir::test
