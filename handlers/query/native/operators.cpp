// From an operator's entry in a query file to its part of the plan.
#include <algorithm>
#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "query/native/query.hpp"

namespace weir::query {
namespace {

// In the order of weir_query_kind.
const std::vector<std::pair<std::string, std::vector<std::string>>> kOperatorKeys{
    {"filter", {"from", "where"}},
    {"map", {"from", "fields"}},
    {"bsort", {"from", "order"}},
    {"aggregate", {"from", "order", "size", "advance", "fields"}},
    {"join", {"left", "right", "order", "left_order", "right_order", "size", "where", "fields"}},
    {"resample", {"left", "right", "order", "left_order", "right_order", "size", "fields"}}};

constexpr std::int64_t kMostOpenWindows = 1 << 16;

std::vector<Yaml> one_or_list(const Yaml& entry) {
  if (entry.is(Yaml::Shape::scalar) && !entry.value.text.empty()) return {entry};
  return entry.list(fmt::format("'{}'", entry.key));
}

class OperatorCompiler {
 public:
  OperatorCompiler(Query& query, const Yaml& entry) : query_(query), entry_(entry) {}

  Schema compile() {
    read_kind();
    read_inputs();
    if (spec_.kind == WEIR_QUERY_FILTER || spec_.kind == WEIR_QUERY_JOIN) read_where();
    if (spec_.kind != WEIR_QUERY_FILTER && spec_.kind != WEIR_QUERY_MAP) read_orders();
    if (spec_.kind == WEIR_QUERY_AGGREGATE || spec_.input_count == 2) read_window();
    if (spec_.kind == WEIR_QUERY_FILTER || spec_.kind == WEIR_QUERY_BSORT) output_ = schema_of(0);
    if (spec_.kind == WEIR_QUERY_MAP || spec_.kind == WEIR_QUERY_JOIN) read_fields();
    if (has_folds()) read_folds();

    entry_.key.copy(spec_.name, sizeof spec_.name - 1);
    const Yaml* placement = entry_.find("placement");
    query_.operators.push_back(
        {spec_, placement != nullptr ? placement->scalar("'placement'") : Value{"host", entry_.key_where},
         attributes_});
    return output_;
  }

 private:
  struct Key {
    std::string name;
    Code code;
    std::string where;
  };

  bool has_folds() const { return spec_.kind == WEIR_QUERY_AGGREGATE || spec_.kind == WEIR_QUERY_RESAMPLE; }
  const Schema& schema_of(std::size_t side) const { return query_.streams[spec_.inputs[side].stream].schema; }

  Scope scope_of(std::size_t side) const {
    const char* prefix = side == 0 ? "left" : "right";
    return {query_.coder, query_.constants, {{spec_.input_count == 2 ? prefix : "", &schema_of(side)}}};
  }

  Scope whole_scope() const {
    Scope scope = scope_of(0);
    if (spec_.input_count == 2) scope.tuples.push_back(scope_of(1).tuples[0]);
    return scope;
  }

  static const Yaml& need(const Yaml& map, const char* key) {
    if (const Yaml* found = map.find(key)) return *found;
    throw InputError(map.key_where, fmt::format("'{}' needs '{}'", map.key, key));
  }

  std::uint32_t program(const std::vector<Code>& parts) {
    const std::size_t first = query_.steps.size();
    for (const Code& part : parts) query_.steps.insert(query_.steps.end(), part.steps.begin(), part.steps.end());
    query_.steps.push_back({WEIR_DO_RETURN, WEIR_OPERAND_ARGUMENT, 0});
    return first * sizeof(weir_query_step);
  }

  void read_kind() {
    const std::string what = fmt::format("operator '{}'", entry_.key);
    entry_.entries(what);
    const Value& kind = need(entry_, "kind").scalar("'kind'");
    std::vector<std::string> kinds;
    for (auto [name, keys] : kOperatorKeys) {
      if (name == lower_case(kind.text)) {
        spec_.kind = kinds.size();
        keys.insert(keys.end(), {"kind", "placement"});
        return entry_.allow_only(fmt::format("{} '{}'", name, entry_.key), keys);
      }
      kinds.push_back(name);
    }
    throw InputError(kind.where,
                     fmt::format("there is no kind of operator '{}'{}", kind.text, suggest(kind.text, kinds)));
  }

  void read_inputs() {
    spec_.input_count = spec_.kind == WEIR_QUERY_JOIN || spec_.kind == WEIR_QUERY_RESAMPLE ? 2 : 1;
    if (spec_.input_count == 2) {
      spec_.inputs[0].stream = query_.stream_called(need(entry_, "left").scalar("'left'"));
      spec_.inputs[1].stream = query_.stream_called(need(entry_, "right").scalar("'right'"));
    } else if (entry_.find("from") != nullptr || (query_.operators.empty() && query_.inputs.size() > 1)) {
      spec_.inputs[0].stream = query_.stream_called(need(entry_, "from").scalar("'from'"));
    } else {
      spec_.inputs[0].stream = query_.streams.size() - 1;
    }
  }

  void read_where() {
    std::optional<Code> all;
    const bool may_lack = spec_.kind == WEIR_QUERY_JOIN && entry_.find("where") == nullptr;
    for (const Yaml& item : may_lack ? std::vector<Yaml>() : one_or_list(need(entry_, "where"))) {
      const Code code = compile_expression(item.scalar("a condition"), whole_scope());
      if (code.type != Type::condition)
        throw InputError(item.value.where, fmt::format("'where' needs a condition such as x > 0, not {}", code.kind()));
      try {
        all = all ? Coder::logic("and", std::move(*all), code) : code;
      } catch (const InputError& error) {
        throw InputError(item.value.where, error.what());
      }
    }
    if (!all && !may_lack) throw InputError(need(entry_, "where").key_where, "'where' is empty");
    spec_.where = program({all.value_or(Coder::truth(true))});
  }

  const Yaml& order_of(std::size_t side) const {
    const Yaml* own = entry_.find(side == 0 ? "left_order" : "right_order");
    const Yaml& order = own != nullptr ? *own : need(entry_, "order");
    order.allow_only("an order", {"attribute", "slack", "group_by", "out_of_order"});
    return order;
  }

  bool discards(const Yaml& order) const {
    const Yaml* entry = order.find("out_of_order");
    if (entry == nullptr) return false;
    if (spec_.kind == WEIR_QUERY_BSORT)
      throw InputError(entry->key_where, "a bsort takes and keeps every tuple, so it has no 'out_of_order'");
    const Value& choice = entry->scalar("'out_of_order'");
    const std::string word = lower_case(choice.text);
    if (word != "refuse" && word != "discard")
      throw InputError(choice.where, fmt::format("'out_of_order' is refuse or discard, not '{}'", choice.text));
    return word == "discard";
  }

  // Gives the keys to group by.
  std::vector<Key> read_order(std::size_t side) {
    const Yaml& order = order_of(side);
    const Value& attribute = need(order, "attribute").scalar("'attribute'");
    attributes_.push_back(attribute);
    spec_.inputs[side].discards = discards(order) ? 1 : 0;
    Code code = compile_field_or_expression(attribute, scope_of(side));
    if (spec_.kind == WEIR_QUERY_BSORT && code.type == Type::real) {
      code.then(WEIR_DO_RANK_REAL);
    } else if (!code.is_integer()) {
      throw InputError(attribute.where, spec_.kind == WEIR_QUERY_BSORT
                                            ? "the attribute must be a number"
                                            : "the attribute must be an integer; scale a real, as in int(t * 1000)");
    }
    spec_.inputs[side].attribute = program({code});
    if (side == 0 && has_folds())
      output_.add({name_within(attribute, scope_of(side)).value_or("attribute"), Type::int64}, attribute.where);
    const Yaml* slack = spec_.kind == WEIR_QUERY_BSORT ? &need(order, "slack") : order.find("slack");
    if (slack != nullptr) spec_.inputs[side].slack = query_.integer(*slack, 0, kMostSlack);

    std::vector<Key> keys;
    const Yaml* group_by = order.find("group_by");
    for (const Yaml& item : group_by != nullptr ? one_or_list(*group_by) : std::vector<Yaml>()) {
      const Value& text = item.scalar("an item of 'group_by'");
      code = compile_field_or_expression(text, scope_of(side));
      if (code.type == Type::real) throw InputError(text.where, "a real cannot name a group; int() makes an integer");
      keys.push_back(
          {name_within(text, scope_of(side)).value_or(fmt::format("group{}", keys.size())), code, text.where});
    }
    return keys;
  }

  // Both sides put their keys in one layout, which is also that of a window's output.
  void read_orders() {
    std::vector<std::vector<Key>> sides;
    for (std::size_t side = 0; side < spec_.input_count; ++side) sides.push_back(read_order(side));
    if (sides.front().size() != sides.back().size())
      throw InputError(order_of(1).key_where, "both sides need the same number of items in 'group_by'");
    Schema layout;
    std::vector<std::vector<Code>> programs(sides.size());
    for (std::size_t i = 0; i < sides.front().size(); ++i) {
      const Key& left = sides.front()[i];
      const Key& right = sides.back()[i];
      if (std::string_view(left.code.kind()) != right.code.kind())
        throw InputError(right.where,
                         fmt::format("this is {}, but {} on the left", right.code.kind(), left.code.kind()));
      const Field field{left.name, left.code.type == right.code.type ? left.code.type : Type::int64,
                        std::max(left.code.length, right.code.length)};
      layout.add(field, left.where);
      if (has_folds()) output_.add(field, left.where);
      for (std::size_t side = 0; side < sides.size(); ++side)
        programs[side].emplace_back(sides[side][i].code).put_as(field);
    }
    spec_.group_bytes = layout.bytes;
    for (std::size_t side = 0; side < sides.size(); ++side) spec_.inputs[side].group = program(programs[side]);
  }

  void read_window() {
    spec_.size = spec_.advance =
        query_.integer(need(entry_, "size"), spec_.input_count == 2 ? 0 : 1, WEIR_QUERY_MAX_SPAN);
    const Yaml* advance = entry_.find("advance");
    if (advance == nullptr) return;
    spec_.advance = query_.integer(*advance, 1, WEIR_QUERY_MAX_SPAN);
    if (spec_.size / spec_.advance > kMostOpenWindows)
      throw InputError(advance->value.where, fmt::format("each tuple would lie in over {} windows", kMostOpenWindows));
  }

  void add_field(std::vector<Code>& parts, const std::string& name, Code code, const std::string& where) {
    output_.add({name, code.type, code.length}, where);
    parts.emplace_back(std::move(code)).put_as(output_.fields.back());
  }

  void add_both_tuples(std::vector<Code>& parts) {
    for (const std::size_t side : {0, 1}) {
      const std::vector<std::string> others = schema_of(1 - side).names();
      for (const Field& field : schema_of(side).fields) {
        const bool clashes = std::ranges::count(others, lower_case(field.name), lower_case) != 0;
        add_field(parts, clashes ? (side == 0 ? "left_" : "right_") + field.name : field.name,
                  Coder::field(field, side == 1), entry_.key_where);
      }
    }
  }

  const Yaml& filled_fields() const {
    const Yaml& fields = need(entry_, "fields");
    if (fields.items.empty()) throw InputError(fields.key_where, "'fields' needs entries such as 'name: expression'");
    return fields;
  }

  void read_fields() {
    std::vector<Code> parts;
    if (spec_.kind == WEIR_QUERY_JOIN && entry_.find("fields") == nullptr) {
      add_both_tuples(parts);
    } else {
      const bool named = filled_fields().is(Yaml::Shape::map);
      for (const Yaml& item : filled_fields().items) {
        const Value& text = item.scalar("a field's expression");
        Code code = (named ? compile_expression : compile_field_or_expression)(text, whole_scope());
        const std::optional<std::string> name = named ? item.key : name_within(text, whole_scope());
        if (!name) throw InputError(text.where, "a computed field needs a name, as in 'name: x + 1'");
        add_field(parts, *name, std::move(code), named ? item.key_where : text.where);
      }
    }
    spec_.fields = program(parts);
  }

  void read_folds() {
    std::vector<Code> parts;
    for (const Yaml& item : filled_fields().entries("'fields'")) {
      if (spec_.fold_count == WEIR_QUERY_MAX_FOLDS)
        throw InputError(item.key_where, fmt::format("a window has at most {} fields", WEIR_QUERY_MAX_FOLDS));
      Fold fold = compile_fold(item.scalar("a field's expression"), scope_of(spec_.input_count - 1));
      spec_.folds[spec_.fold_count++] = fold.fold;
      output_.add({item.key, fold.result}, item.key_where);
      parts.emplace_back(std::move(fold.value)).put_as(output_.fields.back());
    }
    spec_.fields = program(parts);
  }

  Query& query_;
  const Yaml& entry_;
  weir_query_operator spec_{};
  std::vector<Value> attributes_;
  Schema output_;
};

}  // namespace

Schema compile_operator(Query& query, const Yaml& entry) { return OperatorCompiler(query, entry).compile(); }

}  // namespace weir::query
