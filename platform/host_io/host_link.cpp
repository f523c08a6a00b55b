#include "host_io/host_link.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace weir {
namespace {

constexpr unsigned kA0 = 10;
constexpr unsigned kA1 = 11;
// Longer than the misses that can fall between two neighbouring stores.
constexpr Cycles kWaitForOtherHalf = 10'000;

}  // namespace

HostLink::HostLink(Device& node, Environment& environment, const Program& program, Sandbox sandbox)
    : node_(node),
      environment_(environment),
      image_(program.image),
      ram_(program.ram),
      ram_base_(program.ram_base),
      console_(environment.console()),
      semihosting_({*this, console_, program.image.xlen() / 8, program.command_line, end_of_program(),
                    ram_base_ + ram_.size(), [this](int code) { exit(code); }},
                   std::move(sandbox)),
      tohost_(physical_symbol("tohost")),
      htif_({*this, console_, tohost_.value_or(0), physical_symbol("fromhost"), [this](int code) { exit(code); }},
            environment.guest_files()) {
  environment.at_end([this] { console_.flush(); });
}

std::uint64_t HostLink::physical(std::uint64_t linked) const {
  return ram_.contains(linked - ram_base_, 0) ? linked : image_.load_address_of(linked).value_or(linked);
}

std::optional<std::uint64_t> HostLink::physical_symbol(const char* name) const {
  const std::optional<std::uint64_t> linked = image_.symbol(name);
  return linked ? std::optional(physical(*linked)) : std::nullopt;
}

std::uint64_t HostLink::end_of_program() const {
  constexpr std::uint64_t kAlignment = 16;
  // The symbol also covers data that start-up code moves away from where it was loaded.
  std::uint64_t end = image_.symbol("_end").value_or(0);
  if (!ram_.contains(end - ram_base_, 0)) end = ram_base_;
  for (const ElfImage::Segment& segment : image_.segments()) end = std::max(end, segment.address + segment.size);
  return (end + kAlignment - 1) & -kAlignment;
}

void HostLink::connect(Cpu& cpu) {
  cpus_.push_back(&cpu);
  cpu.on_semihosting([this, &cpu] {
    serve_semihosting(cpu);
    return true;
  });
  if (!tohost_) return;
  constexpr std::size_t kHalfBytes = Htif::kWordBytes / 2;
  for (std::size_t half = 0; half < 2; ++half) {
    cpu.on_store(*tohost_ + half * kHalfBytes, kHalfBytes, [this, &cpu, half] { note_tohost_store(cpu, half); });
  }
}

// Gives each piece's offset in the RAM, its offset in the whole, and its length.
void HostLink::for_pieces(std::uint64_t address, std::size_t bytes, const auto& visit) const {
  if (translator_ == nullptr || !translator_->translates()) return visit(offset_in_ram(address, bytes), 0, bytes);
  for (std::size_t done = 0, length = 0; done < bytes; done += length) {
    length = std::min<std::size_t>(bytes - done, iss::kPageBytes - (address + done) % iss::kPageBytes);
    const std::optional<std::uint64_t> place = translator_->physical_address(address + done);
    if (!place) throw BadRequest(fmt::format("the data at {:#x} is on no page", address + done));
    visit(offset_in_ram(*place, length), done, length);
  }
}

void HostLink::read(std::uint64_t address, std::span<char> bytes) {
  for_pieces(address, bytes.size(), [&](std::uint64_t offset, std::size_t done, std::size_t length) {
    std::ranges::copy(ram_.peek(offset, length), bytes.subspan(done).begin());
  });
}

void HostLink::write(std::uint64_t address, std::span<const char> bytes) {
  for_pieces(address, bytes.size(), [&](std::uint64_t offset, std::size_t done, std::size_t length) {
    ram_.load(offset, {reinterpret_cast<const std::uint8_t*>(bytes.data()) + done, length});
  });
}

std::uint64_t HostLink::offset_in_ram(std::uint64_t address, std::uint64_t bytes) const {
  if (ram_.contains(address - ram_base_, bytes)) return address - ram_base_;
  throw BadRequest(fmt::format("the data at {:#x} reaches outside memory", address));
}

void HostLink::serve_semihosting(Cpu& cpu) {
  if (cpu.halted() || node_.simulation().ended()) return;
  caller_ = translator_ = &cpu;
  try {
    cpu.set_reg(kA0, semihosting_.call(cpu.reg(kA0), cpu.reg(kA1), cpu.local_time()));
  } catch (const BadRequest& error) {
    node_.simulation().fault({&cpu, error.what(), cpu.pc()});
  }
}

// RV32 stores a command's halves in either order, and some programs store only the lower one.
void HostLink::note_tohost_store(const Cpu& cpu, std::size_t half) {
  if (cpu.halted() || node_.simulation().ended()) return;
  caller_ = &cpu;
  tohost_writer_ = {&cpu, "", cpu.pc()};
  if (tohost_halves_stored_.set(half).all()) return serve_htif();
  other_half_overdue_.no_later_than(cpu.local_time() + cpu.clock().time_of(kWaitForOtherHalf));
}

void HostLink::serve_htif() {
  other_half_overdue_.cancel();
  tohost_halves_stored_.reset();
  translator_ = nullptr;
  try {
    htif_.serve();
  } catch (const BadRequest& error) {
    node_.simulation().fault({tohost_writer_.who, error.what(), tohost_writer_.pc});
  }
}

// Any hart ends the program for all of them.
void HostLink::exit(int code) {
  other_half_overdue_.cancel();
  console_.flush();
  for (Cpu* cpu : cpus_) cpu->halt();
  environment_.program_exited(node_, code, caller_);
}

}  // namespace weir
