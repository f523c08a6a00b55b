#include "query/native/audit.hpp"

#include <algorithm>
#include <bit>
#include <fmt/format.h>
#include <unordered_map>

#include "config/paths.hpp"

namespace weir::query {
namespace {

struct AuditedTuple {
  std::uint32_t group;
  std::int64_t attribute;
  std::uint32_t origin;
};

template <class T>
T audit_part(const File& audit, std::uint64_t offset) {
  T part{};
  audit.read(offset, {reinterpret_cast<std::uint8_t*>(&part), sizeof part});
  return part;
}

std::vector<AuditedTuple> read_audited_tuples(const File& audit, std::uint32_t key_bytes) {
  std::vector<AuditedTuple> tuples;
  std::unordered_map<std::string, std::uint32_t> groups;
  std::string key(key_bytes, '\0');
  const std::uint64_t entry_bytes = sizeof(weir_query_audit_entry) + key_bytes;
  for (std::uint64_t at = sizeof(weir_query_audit); at + entry_bytes <= audit.size(); at += entry_bytes) {
    const auto entry = audit_part<weir_query_audit_entry>(audit, at);
    audit.read(at + sizeof entry, {reinterpret_cast<std::uint8_t*>(key.data()), key.size()});
    tuples.push_back({groups.try_emplace(key, groups.size()).first->second,
                      std::bit_cast<std::int64_t>(entry.attribute), entry.origin});
  }
  return tuples;
}

// For each tuple, how many earlier ones of its group have a greater attribute. A Fenwick tree counts them by rank.
std::vector<std::uint32_t> slacks_needed(const std::vector<AuditedTuple>& tuples) {
  std::vector<std::pair<std::uint32_t, std::int64_t>> sorted;
  sorted.reserve(tuples.size());
  for (const AuditedTuple& tuple : tuples) sorted.emplace_back(tuple.group, tuple.attribute);
  std::ranges::sort(sorted);
  const auto rank_of = [&](std::uint32_t group, std::int64_t attribute) -> std::size_t {
    return std::ranges::upper_bound(sorted, std::pair(group, attribute)) - sorted.begin();
  };
  std::vector<std::uint32_t> tree(tuples.size() + 1);
  const auto seen_up_to = [&](std::size_t rank) {
    std::uint32_t count = 0;
    for (; rank != 0; rank &= rank - 1) count += tree[rank];
    return count;
  };
  std::vector<std::uint32_t> slacks;
  slacks.reserve(tuples.size());
  for (const AuditedTuple& tuple : tuples) {
    std::size_t rank = rank_of(tuple.group, tuple.attribute);
    slacks.push_back(seen_up_to(rank_of(tuple.group, INT64_MAX)) - seen_up_to(rank));
    for (; rank < tree.size(); rank += rank & -rank) ++tree[rank];
  }
  return slacks;
}

class AuditExplainer {
 public:
  AuditExplainer(const Query& query, const File& audit)
      : query_(query),
        head_(audit_part<weir_query_audit>(audit, 0)),
        refuser_(query.operators.at(head_.refuser)),
        order_(refuser_.spec.inputs[head_.side != 0 ? 1 : 0]),
        attribute_(refuser_.attributes.at(head_.side)),
        tuples_(read_audited_tuples(audit, refuser_.spec.group_bytes)),
        source_(order_.stream) {
    // These put out a tuple for one that they took, so it is still known by its row of the input.
    const auto keeps_rows = [](const weir_query_operator& spec) {
      return spec.kind == WEIR_QUERY_FILTER || spec.kind == WEIR_QUERY_MAP || spec.kind == WEIR_QUERY_BSORT;
    };
    std::uint32_t stream = source_;
    while (!is_input(stream) && keeps_rows(maker_of(stream))) stream = maker_of(stream).inputs[0].stream;
    if (is_input(stream)) source_ = stream;
  }

  InputError explain() const {
    const auto wild = std::ranges::find_if(tuples_, [](const AuditedTuple& tuple) {
      return tuple.attribute < -WEIR_QUERY_MAX_SPAN || tuple.attribute > WEIR_QUERY_MAX_SPAN;
    });
    if (wild == tuples_.end()) return explain_disorder();
    return error_at(wild - tuples_.begin(),
                    fmt::format("has {} = {}, but the attribute of an order in '{}' must be within 2^61 of zero",
                                attribute_.text, wild->attribute, refuser_.spec.name));
  }

 private:
  bool is_input(std::uint32_t stream) const { return stream < query_.inputs.size(); }
  const weir_query_operator& maker_of(std::uint32_t stream) const {
    return query_.operators[stream - query_.inputs.size()].spec;
  }

  std::size_t row_of(std::size_t tuple) const { return 1 + (is_input(source_) ? tuples_.at(tuple).origin : tuple); }

  InputError error_at(std::size_t tuple, const std::string& cause) const {
    const std::size_t row = row_of(tuple);
    if (!is_input(source_) || !query_.inputs[source_].file) {
      return {attribute_.where,
              fmt::format("row {} of the {} '{}' {}", row, is_input(source_) ? "generated input" : "output of",
                          query_.streams[source_].name, cause)};
    }
    const Input& input = query_.inputs[source_];
    return {fmt::format("{}:{}", resolve(*input.file).string(), input.lines.at(row - 1)),
            fmt::format("row {} {}", row, cause)};
  }

  InputError explain_disorder() const {
    const std::vector<std::uint32_t> slacks = slacks_needed(tuples_);
    const std::size_t first =
        std::ranges::find_if(slacks, [&](auto slack) { return slack > order_.slack; }) - slacks.begin();
    const std::uint32_t slack = slacks.at(first);
    const auto worst = std::ranges::max_element(slacks);
    std::string cause = fmt::format(
        "is out of order for '{}', and needs a slack of {}: its {} is {}, and {} earlier row{}{} ha{} a greater one. ",
        refuser_.spec.name, slack, attribute_.text, tuples_[first].attribute, slack, slack == 1 ? "" : "s",
        refuser_.spec.group_bytes != 0 ? " of its group" : "", slack == 1 ? "s" : "ve");
    if (*worst != slack)
      cause += fmt::format("Row {} needs the most, a slack of {}. ", row_of(worst - slacks.begin()), *worst);
    cause += *worst <= kMostSlack ? fmt::format("Sort the rows, or give the order `slack: {}`,", *worst)
                                  : fmt::format("A slack is at most {}, so sort the rows,", kMostSlack);
    return error_at(first, cause + " or say `out_of_order: discard` to leave such rows out and count them");
  }

  const Query& query_;
  weir_query_audit head_;
  const Operator& refuser_;
  const weir_query_input& order_;
  const Value& attribute_;
  std::vector<AuditedTuple> tuples_;
  std::uint32_t source_;  // the stream whose rows are counted
};

}  // namespace

InputError explain_audit(const Query& query, const File& audit) { return AuditExplainer(query, audit).explain(); }

}  // namespace weir::query
