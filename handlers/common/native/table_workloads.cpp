// Tables of 128-byte records, each with a little-endian 32-bit key at its start.
#include <cstring>
#include <fmt/format.h>

#include "base/random.hpp"
#include "workloads/generated_source.hpp"
#include "workloads/workload.hpp"

namespace weir {
namespace {

constexpr std::uint64_t kTableRecordBytes = 128;
constexpr Range<Bytes> kTableSizes{0_B, 64_GiB};

std::string not_whole_table_records(std::uint64_t bytes) {
  return fmt::format("{} bytes are not a whole number of {}-byte records", bytes, kTableRecordBytes);
}

class KeyedInput : public InputWorkload {
 protected:
  KeyedInput(const Config& config, Bytes size)
      : InputWorkload(config), size_(*this, "size", size, "Size of the generated records", kPaper, kTableSizes) {}

  virtual std::uint32_t key_of(std::uint64_t record, Random& random) const = 0;

 private:
  std::shared_ptr<ByteSource> generate(std::uint64_t seed) const final {
    if (size_->count % kTableRecordBytes != 0) size_.reject(not_whole_table_records(size_->count));
    return std::make_shared<GeneratedSource>(size_->count, kTableRecordBytes, [=, this](auto record, auto bytes) {
      Random random(seed, record);
      const std::uint32_t key = key_of(record, random);
      std::memset(bytes.data(), static_cast<int>('a' + record % 26), bytes.size());
      std::memcpy(bytes.data(), &key, sizeof key);
    });
  }

  void check(const ByteSource& source) const final {
    if (source.size() % kTableRecordBytes == 0) return;
    throw InputError(fmt::format("{}: its {}", (*path_).text, not_whole_table_records(source.size())));
  }

  Param<Bytes> size_;
};

class TableInput final : public KeyedInput {
 public:
  explicit TableInput(const Config& config) : KeyedInput(config, 128_MiB) {}

 private:
  std::uint32_t key_of(std::uint64_t /*record*/, Random& random) const override { return random.below(*keys_); }

  Param<std::uint32_t> keys_{*this, "keys",         1'000'000, "Keys are drawn evenly from 0 to below this",
                             {},    {{1, 1U << 31}}};
};

// One to one, since each step can be undone. It leaves no pattern for a hash function to profit from.
std::uint32_t scrambled_key(std::uint32_t number) {
  for (const std::uint32_t odd : {0x2c1b3c6dU, 0x297a2d39U}) number = (number ^ number >> 15) * odd;
  return number ^ number >> 15;
}

class PrimaryRelation final : public KeyedInput {
 public:
  explicit PrimaryRelation(const Config& config) : KeyedInput(config, 16_MiB) {}

 private:
  std::uint32_t key_of(std::uint64_t record, Random& /*random*/) const override { return scrambled_key(record); }
};

class ForeignRelation final : public KeyedInput {
 public:
  explicit ForeignRelation(const Config& config) : KeyedInput(config, 128_MiB) {}

 private:
  std::uint32_t key_of(std::uint64_t /*record*/, Random& random) const override {
    constexpr std::uint64_t kKeys = std::uint64_t{1} << 32;
    const std::uint64_t primary = primary_size_->count / kTableRecordBytes;
    const bool matches = static_cast<double>(random.below(kKeys)) < *matching_ * kKeys;
    return scrambled_key(matches ? random.below(primary) : primary + random.below(kKeys - primary));
  }

  Param<Bytes> primary_size_{*this, "primary_size", 16_MiB, "Size of the primary relation", kPaper, kTableSizes};
  Param<double> matching_{*this,
                          "matching",
                          0.14,
                          "Share of the records whose key is in the primary relation",
                          assumed("with the bit vector's false positives, the paper's 0.24 then pass"),
                          {{0, 1}}};
};

const Registration<TableInput> kTableInput{"table", "A user's 128-byte records, or generated ones with random keys"};
const Registration<PrimaryRelation> kPrimaryRelation{
    "primary_relation", "A user's 128-byte records, or generated ones whose keys all differ"};
const Registration<ForeignRelation> kForeignRelation{
    "foreign_relation", "A user's 128-byte records, or generated ones of which some have a primary relation's keys"};

}  // namespace
}  // namespace weir
