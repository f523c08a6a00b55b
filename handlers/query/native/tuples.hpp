#pragma once

#include <memory>
#include <span>

#include "query/native/query.hpp"
#include "storage/file.hpp"

namespace weir::query {

// The tuples of a user's CSV file. `lines` gets the line of each. Throws an InputError with the line and the cause.
std::shared_ptr<ByteSource> read_csv_tuples(const Value& path, const Schema& schema, std::vector<std::uint32_t>& lines);

std::string csv_header(const Schema& schema);
std::string csv_row(const Schema& schema, const std::uint8_t* tuple);

// One for each `every` of `span` ticks. The first field is the tick, and the others are random.
std::shared_ptr<ByteSource> generate_tuples(const Schema& schema, const Generation& generation, std::uint64_t span,
                                            std::uint64_t seed);

// The file of tuples that <weir/abi/query.h> describes, in which all inputs advance in proportion.
std::shared_ptr<ByteSource> interleave(const Query& query, std::vector<std::shared_ptr<ByteSource>> inputs);

}  // namespace weir::query
