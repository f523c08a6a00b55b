#include "debug/gdb/registers.hpp"

#include <fmt/format.h>

#include "debug/gdb/encoding.hpp"
#include "iss/csr_names.hpp"

namespace weir::gdb {
namespace {

constexpr unsigned kPcNumber = 32;
constexpr unsigned kFirstFloatNumber = 33;
constexpr unsigned kFirstCsrNumber = 65;
constexpr unsigned kPrivilegeNumber = kFirstCsrNumber + 4096;
constexpr unsigned kLastFloatCsr = 3;

bool is_float_number(std::uint64_t number) { return number >= kFirstFloatNumber && number < kFirstCsrNumber; }

unsigned index_in_hart(unsigned number) { return is_float_number(number) ? number - 1 : number; }

unsigned register_bytes(const iss::Isa& isa, std::uint64_t number) {
  if (number > kPrivilegeNumber || (is_float_number(number) && !isa.has(iss::kF))) throw Refusal();
  if (is_float_number(number)) return isa.has(iss::kD) ? 8 : 4;
  return isa.xlen() / 8;
}

std::uint64_t register_value(const Thread& thread, unsigned number) {
  const Thread::View view = thread.view();
  if (number == kPcNumber) return view.place.pc;
  if (number == kPrivilegeNumber) return iss::level_of(view.place.privilege);
  if (number < kFirstCsrNumber) return view.registers.at(index_in_hart(number));
  const std::optional<std::uint64_t> value = thread.cpu().hart().csrs().read(number - kFirstCsrNumber);
  if (!value) throw Refusal();
  return *value;
}

}  // namespace

std::string target_description(Cpu& cpu) {
  const iss::Isa& isa = cpu.isa();
  const auto describe = [&](std::string_view name, unsigned number, std::string_view type = "int") {
    return fmt::format(R"(<reg name="{}" regnum="{}" bitsize="{}" type="{}"/>)", name, number,
                       8 * register_bytes(isa, number), type);
  };
  const auto feature = [](std::string_view name, const std::string& registers) {
    return registers.empty() ? ""
                             : fmt::format(R"(<feature name="org.gnu.gdb.riscv.{}">{}</feature>)", name, registers);
  };

  std::string integers;
  std::string floats;
  std::string csrs;
  for (unsigned i = 0; i < 32; ++i) {
    integers += describe(iss::register_name(i), i);
    if (!isa.has(iss::kF)) continue;
    floats += describe(iss::register_name(iss::kFirstFloatRegister + i), kFirstFloatNumber + i,
                       isa.has(iss::kD) ? "ieee_double" : "ieee_single");
  }
  for (const auto& [number, name] : iss::csr_names()) {
    if (!cpu.hart().csrs().read(number) || (number <= kLastFloatCsr && !isa.has(iss::kF))) continue;
    (number <= kLastFloatCsr ? floats : csrs) += describe(name, kFirstCsrNumber + number);
  }
  // Left to assume Linux, GDB would step by planting breakpoints.
  return fmt::format(
      R"(<?xml version="1.0"?><target version="1.0"><architecture>riscv:rv{}</architecture><osabi>none</osabi>{}{}{}{})"
      "</target>",
      isa.xlen(), feature("cpu", integers + describe("pc", kPcNumber, "code_ptr")), feature("fpu", floats),
      feature("csr", csrs), feature("virtual", describe("priv", kPrivilegeNumber)));
}

std::string read_register(const Thread& thread, std::uint64_t number) {
  const unsigned bytes = register_bytes(thread.cpu().isa(), number);
  return to_hex(register_value(thread, number), bytes);
}

void write_register(Thread& thread, std::uint64_t number, std::string_view hex) {
  Cpu& cpu = thread.cpu();
  const unsigned bytes = register_bytes(cpu.isa(), number);
  const std::uint64_t value = parse_register(hex, bytes);
  if (to_hex(value, bytes) == read_register(thread, number)) return;
  if (number < kPcNumber) {
    cpu.set_reg(number, value);
  } else if (number == kPcNumber) {
    thread.move_pc(value);
  } else if (is_float_number(number)) {
    const std::uint64_t nan_box = bytes == 4 ? ~std::uint64_t{0} << 32 : 0;
    cpu.hart().state.registers.at(index_in_hart(number)) = value | nan_box;
  } else if (const unsigned csr = number - kFirstCsrNumber; csr >> 10 < 3) {
    cpu.hart().set_csr(csr, value);
    cpu.reconsider_sleep();
  } else {
    throw Refusal();
  }
}

}  // namespace weir::gdb
