#include <string_view>

#include <weir/abi/seastar.h>

#include "devices/seastar/crc.hpp"
#include "devices/seastar/ecc.hpp"
#include "support/bench.hpp"

namespace weir::seastar {
namespace {

std::span<const std::uint8_t> bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

// A memory of 4 KiB, which the scrubber sweeps at a byte a nanosecond.
struct ScrubbedMemory : Device {
  using Device::Device;

  std::uint64_t word(std::uint32_t offset) const {
    std::uint64_t value = 0;
    std::memcpy(&value, ram->peek(offset, sizeof value).data(), sizeof value);
    return value;
  }

  static inline const Presets kMemory{{"size", "4 KiB", {}}};
  static inline const Presets kEcc{{"scrub_period", "4096 ns", {}}};
  std::unique_ptr<Ram> ram = make<Ram>(child("memory").with(kMemory));
  std::unique_ptr<Ecc> ecc = make<Ecc>(child("ecc").with(kEcc), *ram, [] {});
};

}  // namespace

TEST_CASE("The CRCs give their published check values") {
  CHECK(crc16(bytes_of("123456789")) == 0x29b1);
  CHECK(crc32(bytes_of("123456789")) == 0xcbf43926);
  CHECK(crc32(bytes_of("56789"), crc32(bytes_of("1234"))) == 0xcbf43926);
  CHECK(crc32(bytes_of("The quick brown fox jumps over the lazy dog")) == 0x414fa339);
}

TEST_CASE("The memory's code corrects every single error and detects every double one") {
  constexpr std::uint64_t kValue = 0x0123456789abcdef;
  unsigned wrong = 0;
  for (unsigned first = 0; first < CodeWord::kBits; ++first) {
    CodeWord once(kValue);
    once.flip(first);
    for (unsigned second = 0; second < first; ++second) {
      CodeWord twice = once;
      twice.flip(second);
      wrong += twice.decode() != CodeWord::Verdict::uncorrectable;
    }
    wrong += once.decode() != CodeWord::Verdict::corrected || once.data != kValue;
    wrong += once.decode() != CodeWord::Verdict::clean;
  }
  CHECK(wrong == 0);
}

TEST_CASE("The scrubber repairs a word when its sweep gets there, unless a second upset comes first") {
  test::Bench bench;
  const auto node = make<ScrubbedMemory>(bench.child("node"));
  bench.run_until(1000ns);
  node->ecc->upset(2000, 3);
  node->ecc->upset(800, 70);  // behind the scrubber, which is back at 4896 ns
  node->ecc->upset(3000, 0);
  node->ecc->upset(3504, 9);
  CHECK(node->word(2000) == 0);

  bench.run_until(1999ns);
  CHECK_FALSE(node->ecc->has_report());
  bench.run_until(2000ns);
  CHECK(node->ecc->take_report() == (2000 | WEIR_SEASTAR_ECC_CORRECTED));

  bench.run_until(2001ns);
  node->ecc->upset(2000, 4);  // alone again
  node->ecc->upset(3000, 4);
  CHECK(node->ecc->take_report() == (3000 | WEIR_SEASTAR_ECC_UNCORRECTABLE));
  CHECK(node->word(3000) == 0x11);
  node->ram->load(3504, bytes_of("new"));

  bench.run_until(4895ns);
  CHECK_FALSE(node->ecc->has_report());
  bench.run_until(10us);
  CHECK(node->ecc->take_report() == (800 | WEIR_SEASTAR_ECC_CORRECTED));
  CHECK(node->ecc->take_report() == (2000 | WEIR_SEASTAR_ECC_CORRECTED));
  CHECK(node->ecc->take_report() == 0);
}

TEST_CASE("Seeded upsets come in the number asked for, and then stop") {
  test::Bench bench({{"node.ecc.upsets", "50"}, {"node.ecc.double_upset_at", "1 s"}});
  const auto node = make<ScrubbedMemory>(bench.child("node"));
  bench.run_until(999ms);
  CHECK(node->counter("ecc.corrected") == 50);
  CHECK(node->counter("ecc.uncorrectable") == 0);
  CHECK(bench.run().time < 1001ms);
  CHECK(node->counter("ecc.uncorrectable") == 1);
}

}  // namespace weir::seastar
