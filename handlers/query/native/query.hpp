#pragma once

#include "query/native/expression.hpp"

namespace weir::query {

constexpr std::int64_t kMostSlack = 1 << 20;

struct Stream {
  std::string name;
  Schema schema;
};

// How an input without a file is made up.
struct Generation {
  std::int64_t every = 1;
  std::int64_t disorder = 0;
  std::int64_t values = 1000;
};

struct Input {
  std::optional<Value> file;
  Generation generation;
  std::vector<std::uint32_t> lines;  // of each tuple in the file, once that is read
};

struct Operator {
  weir_query_operator spec;  // its programs' offsets count from the first step of the query
  Value placement;
  std::vector<Value> attributes;  // of each side's order
};

// A query file, checked and compiled. The streams are the inputs, and then the operators' outputs.
struct Query {
  std::vector<Stream> streams;
  std::vector<Input> inputs;
  std::vector<Operator> operators;
  std::uint32_t results = 0;  // a bit for each stream that is saved
  std::map<std::string, Code> constants;
  std::map<std::string, Value> fitted;  // those of the constants that are
  Coder coder;
  std::vector<weir_query_step> steps;

  std::uint32_t stream_called(const Value& name) const;
  // A whole number, or an expression of constants alone.
  std::int64_t integer(const Yaml& entry, std::int64_t least, std::int64_t most);

  // As <weir/abi/query.h> describes it.
  std::vector<std::uint8_t> plan() const;
};

// `constants` are each NAME=VALUE, and replace those of the file. All throw InputErrors with the place and the cause.
Query read_query(const Value& path, const std::vector<Value>& constants);

// Adds the operator, and gives the schema of its output.
Schema compile_operator(Query& query, const Yaml& entry);

// Works out each operator's `sites`. `overrides` are one site for all, a site for each in turn, or some NAME=SITE.
void place_operators(Query& query, const std::vector<Value>& overrides);

}  // namespace weir::query
