#include "suite/number_check.hpp"

#include <cmath>
#include <fmt/format.h>

#include "base/text.hpp"
#include "suite/reading.hpp"

namespace weir {

NumberCheck::NumberCheck(const Yaml& entry, const char* noun) : noun_(noun), name_(entry.key) {
  if (!entry.is(Yaml::Shape::map)) {
    equals_ = read_amount(entry);
    return;
  }
  entry.allow_only(fmt::format("the {} '{}'", noun, name_), {"equals", "within", "min", "max"});
  for (const Yaml& item : filled_map(entry)) {
    if (item.key != "within") (item.key == "min" ? least_ : item.key == "max" ? most_ : equals_) = read_amount(item);
  }
  if (const Yaml* within = entry.find("within")) {
    if (!equals_) throw InputError(within->key_where, "'within' goes with 'equals'");
    within_percent_ = percentage_of(*within);
  }
}

// A plain number, or one with a unit of the kind that the name ends in.
Amount NumberCheck::read_amount(const Yaml& entry) const {
  const std::string& text = filled(entry).text;
  if (std::isalpha(static_cast<unsigned char>(text.back())) != 0 && !text.starts_with("0x")) {
    if (name_.ends_with("_ns")) return static_cast<double>(quantity_of<Picos>(entry).count()) / 1000;
    if (name_.ends_with("_ps")) return quantity_of<Picos>(entry).count();
    if (name_.ends_with("_bytes")) return quantity_of<Bytes>(entry).count;
    if (name_.ends_with("bytes_per_s")) return static_cast<Amount>(quantity_of<Bandwidth>(entry).bits_per_second) / 8;
  }
  if (text.find_first_of(".eE") != std::string::npos && !text.starts_with("0x")) return quantity_of<double>(entry);
  if (text.starts_with('-')) return quantity_of<std::int64_t>(entry);
  return quantity_of<std::uint64_t>(entry);
}

std::optional<std::string> NumberCheck::check(const Amounts& amounts) const {
  std::optional<Amount> sum;
  std::optional<std::string> unmeasured;
  std::vector<std::string> names;
  for (const auto& [name, amount] : amounts) {
    names.push_back(name);
    if (amounts.contains(name_) ? name != name_ : !glob_matches(name_, name)) continue;
    if (is_unmeasured_latency(name, amount)) {
      unmeasured = name;
    } else {
      sum = sum.value_or(0) + amount;
    }
  }
  if (!sum && unmeasured)
    return fmt::format("{} {} was never measured: nothing that it times came to an end", noun_, *unmeasured);
  if (!sum) return fmt::format("the run has no {} '{}'{}", noun_, name_, suggest(name_, names));
  const auto missed = [&](const char* relation, Amount bound, const std::string& margin = "") {
    return fmt::format("{} {} is {}, expected {}{}{}", noun_, name_, format_amount(*sum), relation,
                       format_amount(bound), margin);
  };
  if (least_ && *sum < *least_) return missed("at least ", *least_);
  if (most_ && *sum > *most_) return missed("at most ", *most_);
  if (equals_ && std::abs(*sum - *equals_) * 100 > std::abs(*equals_) * within_percent_)
    return missed("", *equals_, within_percent_ == 0 ? "" : fmt::format(" within {}%", within_percent_));
  return std::nullopt;
}

}  // namespace weir
