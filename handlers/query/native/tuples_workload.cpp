// The generated tuples alone, for applications that need no plan.
#include <fmt/format.h>

#include "query/native/tuples.hpp"
#include "workloads/workload.hpp"

namespace weir::query {
namespace {

class TuplesInput final : public InputWorkload {
 public:
  using InputWorkload::InputWorkload;

 private:
  std::shared_ptr<ByteSource> generate(std::uint64_t seed) const override {
    return generate_tuples(generated_schema(), {}, *tuples_, seed);
  }

  void check(const ByteSource& source) const override {
    const std::uint32_t bytes = generated_schema().bytes;
    if (source.size() % bytes == 0) return;
    throw InputError(
        fmt::format("{}: its {} bytes are not a whole number of {}-byte tuples", (*path_).text, source.size(), bytes));
  }

  Param<std::uint32_t> tuples_{*this, "tuples", 20'000, "How many are generated", {}, {{0, 100'000'000}}};
};

const Registration<TuplesInput> kTuplesInput{"tuples", "A user's 164-byte tuples, or generated ones of 41 integers"};

}  // namespace
}  // namespace weir::query
