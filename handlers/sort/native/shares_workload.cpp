#include <fmt/format.h>

#include "config/paths.hpp"
#include "workloads/generated_source.hpp"
#include "workloads/workload.hpp"

namespace weir {
namespace {

class SourceSlice final : public ByteSource {
 public:
  SourceSlice(std::shared_ptr<ByteSource> whole, std::uint64_t begin, std::uint64_t end)
      : whole_(std::move(whole)), begin_(begin), end_(end) {}

  std::uint64_t size() const override { return end_ - begin_; }
  void read(std::uint64_t offset, std::span<std::uint8_t> bytes) const override {
    whole_->read(begin_ + offset, bytes);
  }

 private:
  std::shared_ptr<ByteSource> whole_;
  std::uint64_t begin_;
  std::uint64_t end_;
};

// Cuts a table of records into equal shares, one for each storage node. Before its share, the first node gets
// NAME.sample: records drawn at random from the whole table, such as a database keeps for planning.
class SharedTable final : public FileWorkload {
 public:
  using FileWorkload::FileWorkload;

  void prepare(Stage& stage) override {
    const std::vector<Volume*> targets = volumes(stage);
    const std::uint64_t seed = Random(stage.seed(), config().name()).next();
    try {
      const std::shared_ptr<ByteSource> table = open(seed);
      check(*table);
      const std::uint64_t records = table->size() / record_->count;
      add(*targets.front(), file_name() + ".sample", sample(table, records, targets.size(), ~seed));
      const auto start = [&](std::size_t share) { return records * share / targets.size() * record_->count; };
      // Each share has a source of its own, since a source keeps what lies near its last read.
      for (std::size_t i = 0; i < targets.size(); ++i)
        add(*targets[i], file_name(), std::make_shared<SourceSlice>(open(seed), start(i), start(i + 1)));
    } catch (const InputError& error) {
      throw InputError(path_.empty() ? size_.where() : path_.where(), error.what());
    }
  }

 private:
  static void add(Volume& volume, const std::string& name, std::shared_ptr<ByteSource> source) {
    File file;
    file.append(std::move(source));
    volume.add(name, std::move(file));
  }

  std::shared_ptr<ByteSource> open(std::uint64_t seed) const {
    if (!path_.empty()) return host_file_source(resolve(*path_));
    return random_source(size_->count / record_->count * record_->count, record_->count, seed);
  }

  void check(const ByteSource& table) const {
    const std::string name = path_.empty() ? "the generated table" : "'" + resolve(*path_).string() + "'";
    if (table.size() % record_->count != 0) {
      throw InputError(
          fmt::format("{} is not whole records of {} bytes: it has {} bytes", name, record_->count, table.size()));
    }
    if (table.size() > limit_->count)
      throw InputError(fmt::format("{} has {} bytes, but the limit is {}", name, table.size(), limit_->count));
  }

  // One record from each of many equal stretches.
  std::shared_ptr<ByteSource> sample(const std::shared_ptr<ByteSource>& table, std::uint64_t records,
                                     std::uint64_t shares, std::uint64_t seed) const {
    constexpr std::uint64_t kFewestSamples = 2048;
    constexpr std::uint64_t kSamplesForShare = 32;
    const std::uint64_t count = std::min(records, std::max(kFewestSamples, kSamplesForShare * shares));
    const std::uint64_t bytes = record_->count;
    return std::make_shared<GeneratedSource>(count * bytes, bytes, [=](std::uint64_t index, auto record) {
      table->read((index * records / count + Random(seed, index).below(records / count)) * bytes, record);
    });
  }

  PathParam path_{*this, "path", "", "The user's file, which is never modified"};
  Param<Bytes> record_{*this, "record", 100_B, "Size of a record", kPaper, {{1_B, 64_KiB}}};
  Param<Bytes> size_{
      *this,  "size",         Bytes{16'000'000}, "Size of the random table, rounded down to whole records",
      kPaper, {{0_B, 64_GiB}}};
  Param<Bytes> limit_{*this, "limit", 64_GiB, "The largest table that the application takes"};
};

const Registration<SharedTable> kSharedTable{"shares", "A user's records or random ones, shared among storage nodes"};

}  // namespace
}  // namespace weir
