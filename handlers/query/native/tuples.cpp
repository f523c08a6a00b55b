#include "query/native/tuples.hpp"

#include <cstring>

#include "workloads/generated_source.hpp"

namespace weir::query {
namespace {

void store_generated(const Field& field, std::int64_t value, std::uint8_t* to) {
  if (field.type == Type::text) {
    const std::string digits = std::to_string(value);
    const std::size_t count = std::min<std::size_t>(digits.size(), field.length);
    std::copy(digits.end() - static_cast<std::ptrdiff_t>(count), digits.end(), to);
  } else if (field.type == Type::real) {
    const auto real = static_cast<double>(value);
    std::memcpy(to, &real, sizeof real);
  } else {
    std::memcpy(to, &value, field.bytes());
  }
}

}  // namespace

std::shared_ptr<ByteSource> generate_tuples(const Schema& schema, const Generation& generation, std::uint64_t span,
                                            std::uint64_t seed) {
  const std::uint64_t count = (span + generation.every - 1) / generation.every;
  return std::make_shared<GeneratedSource>(count * schema.bytes, schema.bytes, [=](std::uint64_t index, auto tuple) {
    Random random(seed, index);
    std::ranges::fill(tuple, 0);
    for (const Field& field : schema.fields) {
      const std::uint64_t value = field.offset == 0 ? index * generation.every + random.below(generation.disorder + 1)
                                                    : random.below(generation.values);
      store_generated(field, static_cast<std::int64_t>(value), &tuple[field.offset]);
    }
  });
}

std::shared_ptr<ByteSource> interleave(const Query& query, std::vector<std::shared_ptr<ByteSource>> inputs) {
  if (inputs.size() == 1) return inputs[0];
  struct Share {
    std::shared_ptr<ByteSource> source;
    std::uint32_t tuple_bytes;
    std::uint64_t count;
  };
  std::vector<Share> shares;
  std::uint64_t total = 0;
  std::uint32_t widest = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::uint32_t bytes = query.streams[i].schema.bytes;
    shares.push_back({inputs[i], bytes, inputs[i]->size() / bytes});
    total += shares.back().count;
    widest = std::max(widest, bytes);
  }
  // The first input is spread evenly over all the records, the second over those that are left, and so on.
  const auto fill = [shares, total](std::uint64_t index, std::span<std::uint8_t> record) {
    std::ranges::fill(record, 0);
    std::uint64_t places = total;
    for (std::uint32_t stream = 0;; places -= shares[stream++].count) {
      const Share& share = shares[stream];
      const auto taken_below = [&](std::uint64_t place) { return (place * share.count + places - 1) / places; };
      const std::uint64_t taken = taken_below(index);
      if (taken_below(index + 1) != taken) {
        std::memcpy(record.data(), &stream, sizeof stream);
        return share.source->read(taken * share.tuple_bytes, record.subspan(sizeof stream, share.tuple_bytes));
      }
      index -= taken;
    }
  };
  return std::make_shared<GeneratedSource>(total * (4 + widest), 4 + widest, fill);
}

}  // namespace weir::query
