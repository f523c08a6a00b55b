#include "query/native/query.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/paths.hpp"
#include "query/native/numeral.hpp"

namespace weir::query {
namespace {

const std::vector<Yaml>& query_section(const Yaml& root, const char* name) {
  const Yaml* section = root.find(name);
  if (section == nullptr || section->entries(fmt::format("'{}'", name)).empty())
    throw InputError(section != nullptr ? section->key_where : root.value.where,
                     fmt::format("the query has no {}", name));
  return section->items;
}

void read_constants(Query& query, const Yaml* section, const std::vector<Value>& overrides) {
  std::vector<std::string> names;
  std::map<std::string, Value> values;
  for (const Yaml& entry : section != nullptr ? section->entries("'constants'") : std::vector<Yaml>()) {
    check_name(names.emplace_back(entry.key), entry.key_where);
    values[entry.key] = entry.perhaps_fitted("a constant");
  }
  for (const Value& assignment : overrides) {
    const std::size_t equals = assignment.text.find('=');
    const std::string name(trim(assignment.text.substr(0, equals)));
    if (equals == std::string::npos)
      throw InputError(assignment.where, fmt::format("expected a constant as NAME=VALUE, not '{}'", name));
    if (!values.contains(name))
      throw InputError(assignment.where, fmt::format("the query has no constant '{}'{}", name, suggest(name, names)));
    values[name] = {assignment.text.substr(equals + 1), assignment.where};
  }
  for (const std::string& name : names) {
    query.constants.emplace(name, compile_expression(values[name], {query.coder, query.constants}));
    if (!values[name].fitted_to.empty()) query.fitted[name] = values[name];
  }
}

// Names become those of files, so they must differ in more than case.
void add_stream(Query& query, const Yaml& entry, Schema schema) {
  check_name(entry.key, entry.key_where);
  const auto fail = [&](const std::string& cause) { throw InputError(entry.key_where, cause); };
  const std::string lower = lower_case(entry.key);
  if (entry.key.size() >= WEIR_QUERY_NAME_BYTES)
    fail(fmt::format("'{}' is longer than {} characters", entry.key, WEIR_QUERY_NAME_BYTES - 1));
  if (lower == "placement") fail("'placement' names the report of placement=auto; choose another name");
  if (std::ranges::any_of(query.streams, [&](const Stream& other) { return lower_case(other.name) == lower; }))
    fail(fmt::format("another input or operator is called '{}'", entry.key));
  if (query.streams.size() == WEIR_QUERY_MAX_STREAMS)
    fail(fmt::format("a query has at most {} inputs and operators", WEIR_QUERY_MAX_STREAMS));
  query.streams.push_back({entry.key, std::move(schema)});
}

void read_input(Query& query, const Yaml& entry) {
  const bool is_null = entry.value.text == "null" || entry.value.text == "~";
  if (!is_null) entry.allow_only(fmt::format("input '{}'", entry.key), {"schema", "file", "generate"});
  Input& input = query.inputs.emplace_back();
  if (const Yaml* file = entry.find("file")) {
    if (file->scalar("'file'").text.empty()) throw InputError(file->key_where, "'file' is empty");
    input.file = file->value;
  }
  if (const Yaml* generate = entry.find("generate")) {
    generate->allow_only("'generate'", {"every", "disorder", "values"});
    if (const Yaml* every = generate->find("every")) input.generation.every = query.integer(*every, 1, 1 << 20);
    if (const Yaml* late = generate->find("disorder")) input.generation.disorder = query.integer(*late, 0, 1 << 20);
    if (const Yaml* values = generate->find("values")) input.generation.values = query.integer(*values, 1, INT32_MAX);
  }
  const Yaml* schema = entry.find("schema");
  add_stream(query, entry, schema != nullptr ? read_schema(*schema) : generated_schema());
}

void choose_results(Query& query, const Yaml& root) {
  std::uint32_t read = 0;
  for (const Operator& each : query.operators) {
    for (std::uint32_t side = 0; side < each.spec.input_count; ++side) read |= 1U << each.spec.inputs[side].stream;
  }
  if (const Yaml* save = root.find("save")) {
    for (const Yaml& name : save->is(Yaml::Shape::scalar) ? std::vector{*save} : save->list("'save'"))
      query.results |= 1U << query.stream_called(name.scalar("an item of 'save'"));
  }
  for (std::size_t stream = 0; stream < query.streams.size(); ++stream) {
    if (((read | query.results) >> stream & 1) != 0) continue;
    if (stream < query.inputs.size()) {
      const Yaml& input = query_section(root, "inputs")[stream];
      throw InputError(input.key_where, fmt::format("no operator reads the input '{}'", input.key));
    }
    query.results |= 1U << stream;
  }
}

template <class T>
void append_to_plan(std::vector<std::uint8_t>& plan, const T* items, std::size_t count) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(items);
  std::copy_n(bytes, count * sizeof(T), std::back_inserter(plan));
}

}  // namespace

std::uint32_t Query::stream_called(const Value& name) const {
  std::vector<std::string> names;
  for (const Stream& stream : streams) {
    if (stream.name == name.text) return names.size();
    names.push_back(stream.name);
  }
  throw InputError(name.where,
                   fmt::format("no input or earlier operator is called '{}'{}", name.text, suggest(name.text, names)));
}

std::int64_t Query::integer(const Yaml& entry, std::int64_t least, std::int64_t most) {
  const Value& text = entry.scalar(fmt::format("'{}'", entry.key));
  const Readings readings(text.text);
  if (readings.is_ambiguous() && text.text.find('.') != std::string::npos)
    throw InputError(text.where, fmt::format("'{}' may be thousands or a fraction; drop the point", text.text));
  const std::optional<std::int64_t> value = readings.with_point
                                                ? readings.with_point->integer()
                                                : coder.whole_number(compile_expression(text, {coder, constants}));
  if (!value || *value < least || *value > most)
    throw InputError(entry.value.where, fmt::format("'{}' must be an integer from {} to {}", entry.key, least, most));
  return *value;
}

std::vector<std::uint8_t> Query::plan() const {
  const std::uint32_t first_step = sizeof(weir_query_plan) + operators.size() * sizeof(weir_query_operator);
  weir_query_plan head{};
  head.format = WEIR_QUERY_FORMAT;
  head.input_count = inputs.size();
  head.operator_count = operators.size();
  head.results = results;
  head.literals = first_step + steps.size() * sizeof(weir_query_step);
  for (std::size_t i = 0; i < streams.size(); ++i) head.tuple_bytes[i] = streams[i].schema.bytes;

  std::vector<std::uint8_t> plan;
  append_to_plan(plan, &head, 1);
  for (const Operator& each : operators) {
    weir_query_operator spec = each.spec;
    for (std::uint32_t* program : {&spec.where, &spec.fields, &spec.inputs[0].attribute, &spec.inputs[0].group,
                                   &spec.inputs[1].attribute, &spec.inputs[1].group})
      *program += first_step;
    append_to_plan(plan, &spec, 1);
  }
  append_to_plan(plan, steps.data(), steps.size());
  append_to_plan(plan, coder.literals().data(), coder.literals().size());
  return plan;
}

Query read_query(const Value& path, const std::vector<Value>& constants) {
  const Yaml root = read_yaml(resolve(path), path.where);
  root.allow_only("a query", {"format", "description", "constants", "inputs", "operators", "save"});
  if (const Yaml* format = root.find("format"); format != nullptr && format->scalar("'format'").text != "1")
    throw InputError(format->value.where, "this version of Weir reads queries of format 1 only");
  Query query;
  read_constants(query, root.find("constants"), constants);
  for (const Yaml& entry : query_section(root, "inputs")) read_input(query, entry);
  for (const Yaml& entry : query_section(root, "operators")) add_stream(query, entry, compile_operator(query, entry));
  choose_results(query, root);
  return query;
}

}  // namespace weir::query
