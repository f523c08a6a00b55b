#include "system/triggers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "active/strand.hpp"
#include "base/quantity.hpp"
#include "workloads/pcap.hpp"

namespace weir {
namespace {

std::string describe_trigger(const Trigger& trigger) {
  constexpr std::size_t kMostShown = 16;
  const std::span shown = std::span(trigger.payload).first(std::min(kMostShown, trigger.payload.size()));
  std::string text = fmt::format("packet {} came from {} at {}, with {} bytes", trigger.number, trigger.sender,
                                 rounded(trigger.arrived), trigger.payload.size());
  if (!shown.empty()) text += fmt::format(": {:02x}", fmt::join(shown, ""));
  return shown.size() < trigger.payload.size() ? text + "..." : text;
}

}  // namespace

void report_triggers(Environment& environment, std::vector<Finding>& findings) {
  std::map<std::tuple<Picos, std::uint64_t, std::string>, std::shared_ptr<const Trigger>> in_order;
  for (const Finding& finding : findings) {
    if (const auto trigger = environment.trigger_of(finding))
      in_order.emplace(std::tuple(trigger->arrived, trigger->number, trigger->node->path()), trigger);
  }
  if (in_order.empty()) return;
  std::string capture = ethernet_pcap_header();
  for (const auto& [key, trigger] : in_order) {
    findings.push_back({.who = trigger->node, .what = describe_trigger(*trigger), .past = PastStep{}});
    capture += ethernet_pcap_record(trigger->arrived, trigger->payload);
  }
  environment.outputs().append("finding.pcap", capture);
}

}  // namespace weir
