#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/paths.hpp"
#include "config/system_spec.hpp"
#include "suite/reading.hpp"
#include "suite/suite.hpp"
#include "suite/wording.hpp"
#include "workloads/messages.hpp"

namespace weir {
namespace {

// Nested maps and dotted keys mean the same, as in a system file.
void add_assignments(const Yaml& entry, const std::string& key, std::vector<std::string>& assignments) {
  if (key.ends_with(std::string(".") + kRulesKey) && !entry.is(Yaml::Shape::scalar))
    return assignments.push_back(key + "=" + entry.flow_text());
  if (entry.is(Yaml::Shape::map)) {
    for (const Yaml& item : entry.items)
      add_assignments(item, key.empty() ? item.key : key + "." + item.key, assignments);
    return;
  }
  std::vector<std::string> items;
  for (const Yaml& item : entry.items) {
    if (items.emplace_back(item.scalar("a list's item").text).find(',') != std::string::npos)
      throw InputError(item.value.where, "--set cannot take an item with a comma; put this list in a system file");
  }
  assignments.push_back(fmt::format("{}={}{}", key, entry.value.text, fmt::join(items, ",")));
}

// As typed, where a list on a command line can carry that.
std::string message_for_set(const Yaml& entry) {
  const Value& value = entry.scalar("a message");
  const Message bytes = parse_message(value);
  const bool plain = printable(value.text) == value.text && value.text.find_first_of(",\n") == std::string::npos;
  return plain && !value.text.empty() ? value.text : "hex:" + to_hex(bytes);
}

void read_feed(const Yaml& feed, Case& into) {
  std::vector<std::string>& assignments = into.assignments;
  feed.allow_only("'feed'", {"file", "args", "messages", "pcap", "rate", "queue", "count", "sizes", "flows", "seed"});
  for (const Yaml& entry : filled_map(feed)) {
    // The source would take an empty value to mean generated frames.
    if (entry.items.empty()) one_or_more(entry);
    if (entry.key == "count" && quantity_of<std::uint64_t>(entry) == 0)
      throw InputError(entry.value.where, "'count' must be above zero");
    if (entry.key == "rate" && entry.value.text == "highest") {
      if (feed.find("file") != nullptr)
        throw InputError(entry.value.where, "a stream is never dropped, so a 'file' has no highest rate");
      into.seeks_highest_rate = true;
      continue;
    }
    if (entry.key != "messages" && entry.key != "args") {
      add_assignments(entry, entry.key == "count" ? "source0.message_count" : "source0." + entry.key, assignments);
      continue;
    }
    std::vector<std::string> messages;
    if (!entry.is(Yaml::Shape::list)) messages.push_back(message_for_set(entry));
    for (const Yaml& item : entry.items) messages.push_back(message_for_set(item));
    assignments.push_back(fmt::format("source0.{}={}", entry.key, fmt::join(messages, ",")));
  }
}

void read_bench(const Yaml& body, const Yaml& feed, Case& into) {
  if (const Yaml* system = body.find("system"))
    throw InputError(system->key_where, "a case with 'feed' runs on parts/bench; change that with 'set'");
  const Yaml* image = body.find("image");
  if (image == nullptr) throw InputError(feed.key_where, "'feed' needs an 'image', the ELF file of the handler");
  into.hostless = true;
  into.system = "weir:systems/parts/bench.yaml";
  into.assignments.push_back("image=" + filled(*image).text);
  if (const Yaml* handler = body.find("handler")) {
    into.assignments.push_back("handler=" + filled(*handler).text);
  } else {
    into.unnamed_handler = image->value;
  }
  read_feed(feed, into);
}

void read_expectations(const Yaml& expect, Case& into) {
  using Subject = ContentCheck::Subject;
  expect.allow_only("'expect'",
                    {"status", "stdout", "stderr", "files", "metrics", "counters", "sends", "forwards", "replies"});
  for (const Yaml& entry : expect.items) {
    if (entry.key == "status") {
      into.status = one_of(entry, {"ok", "failed", "fault", "deadlock", "limit"});
    } else if (entry.key == "stdout" || entry.key == "stderr") {
      into.consoles.push_back({entry.key, {entry, Subject::console}});
    } else if (entry.key == "files") {
      for (const Yaml& file : filled_map(entry)) into.files.push_back({file.key, {file, Subject::file}});
    } else if (entry.key == "metrics") {
      for (const Yaml& metric : filled_map(entry)) into.metrics.emplace_back(metric, "metric");
    } else if (entry.key == "counters") {
      for (const Yaml& counter : filled_map(entry)) into.counters.emplace_back(counter, "counter");
    } else if (into.hostless) {
      into.traffic.push_back({entry.key, {entry, Subject::messages}});
    } else {
      throw InputError(entry.key_where, fmt::format("only a case with 'feed' can expect '{}'", entry.key));
    }
  }
}

}  // namespace

void read_case(const Yaml& body, Case& into) {
  const Yaml* feed = body.find("feed");
  if (feed != nullptr) {
    read_bench(body, *feed, into);
  } else {
    for (const char* key : {"image", "handler"}) {
      if (const Yaml* entry = body.find(key))
        throw InputError(entry->key_where, fmt::format("'{}' goes with 'feed'", key));
    }
    const Yaml* system = body.find("system");
    if (system == nullptr)
      throw InputError(body.key_where,
                       fmt::format("the case '{}' needs a 'system', or an 'image' and a 'feed'", body.key));
    into.system = filled(*system).text;
  }
  if (const Yaml* set = body.find("set"); set != nullptr && !set->entries("'set'").empty())
    add_assignments(*set, "", into.assignments);
  if (const Yaml* plugins = body.find("plugins")) {
    for (const Value& plugin : one_or_more(*plugins)) into.plugins.push_back(resolve(plugin));
  }
  if (const Yaml* timeout = body.find("timeout")) {
    into.timeout = std::chrono::ceil<std::chrono::milliseconds>(quantity_of<Picos>(*timeout));
    if (into.timeout <= 0ms) throw InputError(timeout->value.where, "'timeout' must be above zero");
  }
  if (const Yaml* check = body.find("check")) into.checks = quantity_of<bool>(*check);
  if (const Yaml* expect = body.find("expect")) read_expectations(*expect, into);
  if (const Yaml* budgets = body.find("budgets")) into.budgets = Budget::read(*budgets);
  if (const Yaml* tolerance = body.find("tolerance")) into.tolerances.read(*tolerance);
}

}  // namespace weir
