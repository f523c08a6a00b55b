#pragma once

#include <fmt/format.h>

#include "devices/seastar/chip.hpp"
#include "mesh.hpp"

namespace weir::seastar {

// A chip and its two memories, with a test in the place of each core. Addresses are offsets into those memories.
struct Card : Device {
  static constexpr std::uint32_t kCommand = 0x100;
  using PieceList = std::vector<weir_seastar_piece>;

  using Device::Device;

  template <class T>
  static std::span<const std::uint8_t> bytes_of(const T& value) {
    return {reinterpret_cast<const std::uint8_t*>(&value), sizeof value};
  }

  static weir_seastar_dma dma_of(const PieceList& pieces) {
    weir_seastar_dma dma{};
    for (const auto& [offset, length] : pieces) dma.pieces[dma.count++] = {WEIR_RAM_BASE + offset, length};
    return dma;
  }

  template <class T>
  void command(std::uint32_t offset, const T& value) {
    scratch->load(kCommand, bytes_of(value));
    core.write(offset, WEIR_RAM_BASE + kCommand);
  }

  void send(std::uint16_t to, std::uint8_t header_bytes, const PieceList& pieces, std::uint32_t tag = 0) {
    command(WEIR_SEASTAR_SEND, weir_seastar_send{to, WEIR_SEASTAR_DATA_CHANNEL, header_bytes, 0, tag, dma_of(pieces)});
  }

  void answer(std::uint16_t to, std::uint32_t label) {
    command(WEIR_SEASTAR_SEND, weir_seastar_send{to, WEIR_SEASTAR_CONTROL_CHANNEL, 0, label, 0, {}});
  }

  void direct(std::uint32_t stream, std::uint32_t skip, const PieceList& pieces, std::uint32_t tag) {
    command(WEIR_SEASTAR_RECEIVE, weir_seastar_receive{stream, skip, tag, dma_of(pieces)});
  }

  weir_seastar_header take_header() {
    weir_seastar_header header{};
    core.write(WEIR_SEASTAR_TAKE_HEADER, WEIR_RAM_BASE + kCommand);
    std::memcpy(&header, scratch->peek(kCommand, sizeof header).data(), sizeof header);
    return header;
  }

  bool shows(std::uint32_t event) { return (core.read(WEIR_SEASTAR_EVENTS) & event) != 0; }
  std::uint32_t take_done() { return core.read(WEIR_SEASTAR_TAKE_DONE); }

  void fill(std::uint32_t offset, std::uint32_t length) const {
    Random random(offset);
    std::vector<std::uint8_t> bytes(length);
    for (std::uint8_t& byte : bytes) byte = 1 + random.below(255);
    memory->load(offset, bytes);
  }

  std::vector<std::uint8_t> at(std::uint32_t offset, std::uint32_t length) const {
    const auto bytes = memory->peek(offset, length);
    return {bytes.begin(), bytes.end()};
  }

  static inline const Presets kMemory{
      {"size", "1 MiB", {}}, {"timing.model", "fixed", {}}, {"timing.latency", "0 ns", {}}};
  std::unique_ptr<Ram> memory = make<Ram>(child("memory").with(kMemory));
  std::unique_ptr<Ram> scratch = make<Ram>(child("scratch").with(kMemory));
  Registers registers{"registers"};
  Chip chip{*this, *memory, *scratch, registers};
  test::Probe core{"core", registers.socket};
  std::function<void()> wake_host = [] {};
  test::Probe host{"host", chip.hypertransport().add_window([this] { wake_host(); })};
};

// Cards in a line, whose engines move a byte a nanosecond.
struct Cards : test::Bench {
  explicit Cards(std::uint16_t count, test::Assignments assignments = {})
      : Bench((assignments.emplace_back("node.dma.bandwidth", "1 GB/s"), assignments)), mesh(*this, {{{count}}}) {
    std::vector<std::pair<Router*, Endpoint*>> routers;
    for (std::uint16_t number = 0; number < count; ++number) {
      Card& card = *all.emplace_back(make<Card>(child(fmt::format("node{}", number))));
      card.chip.set_identity(number, mesh.ids);
      card.chip.set_power(true);
      routers.emplace_back(&card.chip.router(), &card.chip.uplink());
    }
    mesh.join(routers);
    run_until(0ns);
  }

  Card& operator[](std::size_t number) { return *all[number]; }

  // Whether `happened` turns true at exactly that time.
  template <class Condition>
  bool happens_at(Picos time, const Condition& happened) {
    run_until(time - Picos{1});
    const bool early = happened();
    run_until(time);
    return !early && happened();
  }

  TestMesh mesh;
  std::vector<std::unique_ptr<Card>> all;
};

}  // namespace weir::seastar
