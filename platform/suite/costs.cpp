#include "suite/costs.hpp"

#include <array>
#include <fmt/format.h>

#include "base/text.hpp"
#include "suite/reading.hpp"

namespace weir {
namespace {

using CostUnit = Cost::Unit;

constexpr std::array kHandlerCosts{Cost{"cycles", "cycles", CostUnit::count},
                                   Cost{"max_cycles", "max_cycles", CostUnit::count},
                                   Cost{"latency", "max_latency_ns", CostUnit::time},
                                   Cost{"latency_p50", "latency_p50_ns", CostUnit::time},
                                   Cost{"latency_p90", "latency_p90_ns", CostUnit::time},
                                   Cost{"latency_p99", "latency_p99_ns", CostUnit::time},
                                   Cost{"stack", "max_stack_bytes", CostUnit::size},
                                   Cost{"buffers", "max_buffers", CostUnit::count},
                                   Cost{"code_size", "code_bytes", CostUnit::size}};
constexpr std::array kRunCosts{Cost{"time", "time_ns", CostUnit::time},
                               Cost{"throughput", "throughput_bytes_per_s", CostUnit::rate},
                               Cost{"highest_rate", "highest_rate_bytes_per_s", CostUnit::rate}};

struct HandlerOnNode {
  std::string node;
  std::string name;
};

std::vector<HandlerOnNode> handlers_that_ran(const RunResult& result) {
  std::vector<HandlerOnNode> handlers;
  for (const auto& [path, count] : result.counters) {
    const std::vector<std::string> parts = split(path, '.');
    const auto name = parts.end() - std::min<std::ptrdiff_t>(std::ssize(parts), 2);
    if (parts.size() >= 4 && name[-1] == "handler" && parts.back() == "invocations" && count != 0)
      handlers.push_back({path.substr(0, path.rfind(".handler." + *name + ".")), *name});
  }
  return handlers;
}

std::vector<std::string> handler_cost_names() {
  std::vector<std::string> names;
  names.reserve(kHandlerCosts.size());
  for (const Cost& cost : kHandlerCosts) names.emplace_back(cost.name);
  return names;
}

}  // namespace

std::string Cost::format(Amount amount) const {
  constexpr std::array kSuffixes{"", " ns", " B", " B/s"};
  return format_amount(amount) + kSuffixes.at(static_cast<std::size_t>(unit));
}

Amounts costs_of(const RunResult& result) {
  Amounts costs;
  std::set<std::string> unmeasured;
  for (const auto& [node, handler] : handlers_that_ran(result)) {
    for (const Cost& cost : kHandlerCosts) {
      const std::string counter = fmt::format("{}.handler.{}.{}", node, handler, cost.source);
      const Amount amount = result.counters.at(counter);
      if (is_unmeasured_latency(counter, amount)) unmeasured.insert(handler + "." + cost.name);
      Amount& all = costs[handler + "." + cost.name];
      all = cost.name == std::string_view("cycles") ? all + amount : std::max(all, amount);
    }
  }
  for (const std::string& name : unmeasured) costs.erase(name);
  for (const Cost& cost : kRunCosts) {
    const auto metric = result.metrics.find(cost.source);
    if (metric != result.metrics.end() && metric->second != 0) costs[cost.name] = metric->second;
  }
  return costs;
}

std::set<std::string> names_of_handlers_that_ran(const RunResult& result) {
  std::set<std::string> names;
  for (const HandlerOnNode& handler : handlers_that_ran(result)) names.insert(handler.name);
  return names;
}

const Cost* find_cost(std::string_view name) {
  name.remove_prefix(name.rfind('.') + 1);
  for (const auto costs : {std::span<const Cost>(kHandlerCosts), std::span<const Cost>(kRunCosts)}) {
    for (const Cost& cost : costs) {
      if (name == cost.name) return &cost;
    }
  }
  return nullptr;
}

std::vector<Budget> Budget::read(const Yaml& section) {
  std::vector<Budget> budgets;
  for (const Yaml& handler : filled_map(section)) {
    handler.allow_only(fmt::format("the budget of the handler '{}'", handler.key), handler_cost_names());
    for (const Yaml& entry : filled_map(handler)) {
      const Cost* cost = find_cost(entry.key);
      const Amount limit = cost->unit == CostUnit::time ? static_cast<Amount>(quantity_of<Picos>(entry).count()) / 1000
                           : cost->unit == CostUnit::size ? quantity_of<Bytes>(entry).count
                                                          : quantity_of<std::uint64_t>(entry);
      budgets.push_back({handler.key, cost, limit});
    }
  }
  return budgets;
}

std::vector<std::string> Budget::check(const Amounts& costs) const {
  std::vector<std::string> problems;
  std::vector<std::string> ran;
  bool found = false;
  for (const auto& entry : costs) {
    if (!entry.first.ends_with(".cycles")) continue;
    if (!glob_matches(handler, ran.emplace_back(entry.first.substr(0, entry.first.find('.'))))) continue;
    // A budget for all handlers is meant for the data path.
    if (ran.back().starts_with("weir_startup") && !handler.starts_with("weir_startup")) continue;
    found = true;
    const std::string name = ran.back() + "." + cost->name;
    if (!costs.contains(name)) {
      problems.push_back(
          fmt::format("{} has a budget, but it was never measured: the run ended before the handler returned", name));
    } else if (costs.at(name) > limit) {
      problems.push_back(
          fmt::format("{} is {}, over its budget of {}", name, cost->format(costs.at(name)), cost->format(limit)));
    }
  }
  if (found) return problems;
  return {fmt::format("'{}' has a budget, but no handler {}", handler,
                      ran.empty() ? "ran" : "of that name ran" + suggest(handler, ran))};
}

void Tolerances::read(const Yaml& entry) {
  if (!entry.is(Yaml::Shape::map)) {
    percent_ = {{"default", percentage_of(entry)}};
    return;
  }
  std::vector<std::string> names = handler_cost_names();
  for (const Cost& cost : kRunCosts) names.emplace_back(cost.name);
  names.insert(names.end(), {"default", "other_compiler"});
  entry.allow_only("'tolerance'", names);
  for (const Yaml& item : entry.items) percent_[item.key] = percentage_of(item);
}

std::optional<Tolerances> Tolerances::for_other_compiler() const {
  if (!percent_.contains("other_compiler")) return std::nullopt;
  Tolerances wider = *this;
  for (auto& entry : wider.percent_) entry.second = std::max(entry.second, percent_.at("other_compiler"));
  return wider;
}

double Tolerances::of(const Cost& cost) const {
  return percent_.at(percent_.contains(cost.name) ? cost.name : "default");
}

}  // namespace weir
