#include "system/computer/part_list.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace weir {
namespace {

struct PartKind {
  std::string_view name;
  std::unique_ptr<Part> (*make)(Computer&);
};

// The first of a computer's parts that sends packets has its link.
constexpr std::array<PartKind, 8> kPartKinds{{{"seastar", make_seastar},
                                              {"bridge", make_bridge},
                                              {"active_nic", make_active_nic},
                                              {"channel_adapter", make_channel_adapter},
                                              {"ethernet", make_ethernet},
                                              {"disks", make_disks},
                                              {"handlers", make_handlers},
                                              {"virt", make_virt}}};

struct Clash {
  const char* one;
  const char* other;
  const char* why;
};

constexpr std::array<Clash, 4> kClashes{{{"active_nic", "channel_adapter", "each is the host's adapter"},
                                         {"active_nic", "handlers", "an active NIC runs handlers itself"},
                                         {"active_nic", "seastar", "each is a NIC with its own `firmware`"},
                                         {"ethernet", "disks", "a bridge serves one device"}}};

std::uint32_t bit_of(std::string_view name) {
  const auto* kind = std::ranges::find(kPartKinds, name, &PartKind::name);
  return kind == kPartKinds.end() ? 0 : 1U << (kind - kPartKinds.begin());
}

}  // namespace

PartList::PartList(Component& computer)
    : names_(computer, "parts", ListParam::Of::texts,
             "Any of seastar, bridge, active_nic, channel_adapter, ethernet, disks, handlers and virt") {
  for (const Value& name : *names_) {
    if (const std::string problem = problem_with(name.text); !problem.empty()) reject(problem);
    if (has(name.text)) reject(fmt::format("a computer has '{}' at most once", name.text));
    add(name.text);
  }
  if (has("ethernet") && !has("bridge")) reject("'ethernet' takes its commands from a 'bridge'");
  for (const auto& [one, other, why] : kClashes) {
    if (has(one) && has(other)) reject(fmt::format("'{}' and '{}' do not go together, since {}", one, other, why));
  }
}

std::string PartList::problem_with(const std::string& name) {
  if (bit_of(name) != 0) return "";
  std::vector<std::string> known(kPartKinds.size());
  std::ranges::transform(kPartKinds, known.begin(), [](const PartKind& kind) { return std::string(kind.name); });
  return fmt::format("'{}' is unknown{}", name, suggest(name, known));
}

bool PartList::has(const std::string& name) const { return (chosen_ & bit_of(name)) != 0; }

bool PartList::has_any_but(const std::string& name) const { return (chosen_ & ~bit_of(name)) != 0; }

void PartList::add(const std::string& name) { chosen_ |= bit_of(name); }

std::vector<std::unique_ptr<Part>> PartList::build(Computer& computer) const {
  std::vector<std::unique_ptr<Part>> parts;
  for (const PartKind& kind : kPartKinds) {
    if ((chosen_ & bit_of(kind.name)) != 0) parts.push_back(kind.make(computer));
  }
  return parts;
}

}  // namespace weir
