// Where each operator may run.
#include <bit>
#include <fmt/format.h>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "query/native/query.hpp"

namespace weir::query {
namespace {

// In the order of weir_query_site.
const std::vector<std::string> kSiteWords{"switch", "nic", "host", "auto"};

std::uint8_t sites_called(const Value& word) {
  for (std::size_t site = 0; site < kSiteWords.size(); ++site) {
    if (kSiteWords[site] == lower_case(trim(word.text))) return site == WEIR_SITES ? (1 << WEIR_SITES) - 1 : 1 << site;
  }
  throw InputError(word.where, fmt::format("there is no placement '{}'{}", word.text, suggest(word.text, kSiteWords)));
}

void override_placements(Query& query, const std::vector<Value>& overrides) {
  std::vector<Operator>& operators = query.operators;
  for (std::size_t i = 0; i < overrides.size(); ++i) {
    const Value& item = overrides[i];
    if (const std::size_t equals = item.text.find('='); equals != std::string::npos) {
      const std::uint32_t stream = query.stream_called({std::string(trim(item.text.substr(0, equals))), item.where});
      if (stream < query.inputs.size()) throw InputError(item.where, "an input has no placement");
      operators[stream - query.inputs.size()].placement = {item.text.substr(equals + 1), item.where};
    } else if (i == 0 && (overrides.size() == 1 || overrides[1].text.find('=') != std::string::npos)) {
      for (Operator& each : operators) each.placement = item;
    } else if (overrides.size() == operators.size()) {
      operators[i].placement = item;
    } else {
      throw InputError(item.where, fmt::format("give one placement, one for each of the query's {} operators, or "
                                               "NAME=PLACEMENT for some",
                                               operators.size()));
    }
  }
}

// Leaves each of the two only the sites that the other allows. Gives whether that changed anything.
bool narrow_sites(Operator& feeder, Operator& reader) {
  const unsigned from = feeder.spec.sites;
  const unsigned to = reader.spec.sites;
  const int earliest = std::countr_zero(from);
  const int latest = static_cast<int>(std::bit_width(to)) - 1;
  if (earliest > latest) {
    throw InputError(
        reader.placement.where,
        fmt::format("'{}' cannot run on the {}, since it reads '{}', which runs on the {}; tuples flow from "
                    "the switch through the NIC to the host",
                    reader.spec.name, kSiteWords[latest], feeder.spec.name, kSiteWords[earliest]));
  }
  feeder.spec.sites &= (2 << latest) - 1;
  reader.spec.sites &= -(1 << earliest);
  return feeder.spec.sites != from || reader.spec.sites != to;
}

}  // namespace

void place_operators(Query& query, const std::vector<Value>& overrides) {
  for (const Operator& each : query.operators) sites_called(each.placement);
  override_placements(query, overrides);
  for (Operator& each : query.operators) each.spec.sites = sites_called(each.placement);
  for (bool changed = true; std::exchange(changed, false);) {
    for (Operator& reader : query.operators) {
      for (std::uint32_t side = 0; side < reader.spec.input_count; ++side) {
        const std::uint32_t stream = reader.spec.inputs[side].stream;
        if (stream >= query.inputs.size())
          changed |= narrow_sites(query.operators[stream - query.inputs.size()], reader);
      }
    }
  }
}

}  // namespace weir::query
