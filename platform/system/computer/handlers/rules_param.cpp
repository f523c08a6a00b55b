#include "system/computer/handlers/rules_param.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "config/system_spec.hpp"
#include "config/yaml.hpp"
#include "system/environment.hpp"
#include "workloads/packet_filter.hpp"

namespace weir {
namespace {

constexpr std::size_t kMostRules = 4096;

// Its errors name no place, since the parameter's own is the best that is known.
class RuleReader {
 public:
  RuleReader(const Yaml& yaml, const ActiveSide& side) : yaml_(yaml), side_(side) {}

  Rule read() const {
    yaml_.allow_only("it", {"handler", "header", "completion", "port", "queue", "filter", "last"});
    if (!text_of("handler")) throw InputError("it needs a 'handler'");
    Rule rule{handler("handler"), handler("header"), handler("completion")};
    if (const auto port = text_of("port")) rule.port = port_named(*port);
    if (const auto queue = text_of("queue")) rule.queue = queue_numbered(*queue);
    if (const auto filter = text_of("filter")) rule.filter = compile_filter(*filter);
    if (const auto last = text_of("last")) rule.is_last = Quantity<bool>::parse(*last);
    return rule;
  }

 private:
  // An empty value, as from a param that is not set, is none.
  std::optional<std::string> text_of(const char* key) const {
    const Yaml* entry = yaml_.find(key);
    if (entry == nullptr || entry->scalar(fmt::format("'{}'", key)).text.empty()) return {};
    return entry->value.text;
  }

  std::uint8_t handler(const char* key) const {
    const std::optional<std::string> name = text_of(key);
    if (!name) return 0;
    std::vector<std::string> names;
    for (std::uint8_t id = WEIR_LOOKUP_HANDLER + 1; id < WEIR_MAX_HANDLERS; ++id) {
      Header header{};
      header.handler = id;
      if (!side_.has_handler(id)) break;
      if (names.emplace_back(side_.name_of(header)) == *name) return id;
    }
    throw InputError(names.empty() ? fmt::format("there is no handler '{}', since 'handlers' names no image", *name)
                                   : fmt::format("there is no handler '{}'{}", *name, suggest(*name, names)));
  }

  std::uint16_t port_named(const std::string& text) const {
    std::vector<std::string> ports;
    std::vector<std::uint16_t> matches;
    for (const Neighbour& neighbour : side_.neighbours()) {
      const std::string name = side_.network().name_of(neighbour.node);
      if (text == name || text == std::to_string(ports.size())) matches.push_back(ports.size());
      ports.push_back(fmt::format("{} to {}", ports.size(), name));
    }
    if (side_.has_host()) {
      if (text == "host") return Steering::kFromHost;
      ports.emplace_back("'host'");
    }
    if (matches.size() == 1) return matches.front();
    throw InputError(fmt::format("{} '{}'; the ports are {}",
                                 matches.empty() ? "there is no port" : "several links lead to", text,
                                 fmt::join(ports, ", ")));
  }

  static std::uint16_t queue_numbered(const std::string& text) {
    const std::uint32_t queue = Quantity<std::uint32_t>::parse(text);
    if (queue >= WEIR_USER_QUEUES) throw InputError(fmt::format("a queue must be below {}", WEIR_USER_QUEUES));
    return queue;
  }

  const Yaml& yaml_;
  const ActiveSide& side_;
};

}  // namespace

RulesParam::RulesParam(Component& node)
    : text_(node, kRulesKey, "",
            "A list of {handler: NAME, port: N, filter: TEXT}; each runs for the messages that match") {}

void RulesParam::load(ActiveSide& side, Environment& environment) const {
  if (empty()) return;
  std::string place;
  try {
    const Yaml all = parse_yaml({*text_});
    const std::vector<Yaml> rules = all.is(Yaml::Shape::map) ? std::vector{all} : all.list("it");
    if (rules.size() > kMostRules) throw InputError(fmt::format("a node can have at most {} rules", kMostRules));
    for (std::size_t index = 0; index < rules.size(); ++index) {
      place = fmt::format("rule {}: ", index + 1);
      side.rules().add(RuleReader(rules[index], side).read());
    }
  } catch (const InputError& error) {
    text_.reject(place + error.what());
  }
  side.on_boot = environment.traffic().await_boot();
}

}  // namespace weir
