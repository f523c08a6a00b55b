#pragma once

#include <bitset>

#include "cpu/cpu.hpp"
#include "host_io/htif.hpp"
#include "host_io/semihosting.hpp"
#include "system/environment.hpp"

namespace weir {

// Lets a bare program on a node's cores reach the host: by semihosting, and by HTIF if it has a `tohost` symbol.
class HostLink final : private GuestMemory {
 public:
  struct Program {
    const ElfImage& image;
    Ram& ram;
    std::uint64_t ram_base;
    std::string command_line;
  };

  HostLink(Device& node, Environment& environment, const Program& program, Sandbox sandbox);

  void connect(Cpu& cpu);
  // Where the image has what it linked at that address. A kernel may be linked for the virtual ones.
  std::uint64_t physical(std::uint64_t linked) const;

  // For devices that lead to the host too.
  ConsoleLines& console() { return console_; }
  void exit(int code, const Cpu& caller) {
    caller_ = &caller;
    exit(code);
  }

 private:
  void read(std::uint64_t address, std::span<char> bytes) override;
  void write(std::uint64_t address, std::span<const char> bytes) override;
  void for_pieces(std::uint64_t address, std::size_t bytes, const auto& visit) const;
  std::optional<std::uint64_t> physical_symbol(const char* name) const;
  std::uint64_t end_of_program() const;
  std::uint64_t offset_in_ram(std::uint64_t address, std::uint64_t bytes) const;

  void serve_semihosting(Cpu& cpu);
  void note_tohost_store(const Cpu& cpu, std::size_t half);
  void serve_htif();
  void exit(int code);

  Device& node_;
  Environment& environment_;
  const ElfImage& image_;
  Ram& ram_;
  std::uint64_t ram_base_;
  std::vector<Cpu*> cpus_;
  const Cpu* caller_ = nullptr;  // of the latest request
  Cpu* translator_ = nullptr;    // of the addresses in a semihosting call. Those of HTIF are physical.
  ConsoleLines console_;
  Semihosting semihosting_;
  std::optional<std::uint64_t> tohost_;
  Htif htif_;
  std::bitset<2> tohost_halves_stored_;
  Finding tohost_writer_;
  Timer other_half_overdue_{node_, [this] { serve_htif(); }};
};

}  // namespace weir
