#include <cmath>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "config/text_file.hpp"
#include "suite/baseline.hpp"
#include "suite/wording.hpp"

namespace weir {
namespace {

constexpr int kBaselineFormat = 1;
constexpr std::uint64_t kMostBaselineBytes = 64 << 20;

nlohmann::json amounts_as_json(const Amounts& amounts) {
  auto json = nlohmann::json::object();
  for (const auto& [name, amount] : amounts) {
    json[name] = amount >= 0 && amount == std::floor(amount) ? nlohmann::json(static_cast<std::uint64_t>(amount))
                                                             : nlohmann::json(static_cast<double>(amount));
  }
  return json;
}

}  // namespace

Baseline read_baseline(const std::filesystem::path& file) {
  const auto unusable = [&](const std::string& cause) {
    return InputError(
        fmt::format("cannot use the baseline '{}': {}. Restore it, or remove it and run with --update-baseline",
                    file.string(), printable(cause)));
  };
  try {
    const auto json = nlohmann::json::parse(read_text_file(file, kMostBaselineBytes, ""));
    if (json.at("format") != kBaselineFormat)
      throw unusable(
          fmt::format("it has format {}, and this Weir reads {}", json.at("format").dump(), kBaselineFormat));
    Baseline baseline;
    for (const auto& [name, stored] : json.at("cases").items()) {
      BaselineEntry& entry = baseline[name];
      stored.at("weir").get_to(entry.weir_version);
      stored.at("costs").get_to(entry.costs);
      stored.at("compilers").get_to(entry.code.compilers);
      stored.at("function_bytes").get_to(entry.code.function_bytes);
      stored.at("function_cycles").get_to(entry.code.function_cycles);
      for (const auto& cost : entry.costs) {
        if (find_cost(cost.first) == nullptr) throw unusable(fmt::format("'{}' is no known cost", cost.first));
      }
    }
    return baseline;
  } catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();
    throw unusable(std::string(cause.substr(cause.find(' ') + 1)));
  }
}

std::string format_baseline(const Baseline& baseline) {
  auto cases = nlohmann::json::object();
  for (const auto& [name, entry] : baseline) {
    cases[name] = {{"weir", entry.weir_version},
                   {"compilers", entry.code.compilers},
                   {"costs", amounts_as_json(entry.costs)},
                   {"function_bytes", amounts_as_json(entry.code.function_bytes)},
                   {"function_cycles", amounts_as_json(entry.code.function_cycles)}};
  }
  const nlohmann::json json{{"format", kBaselineFormat}, {"cases", cases}};
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace weir
