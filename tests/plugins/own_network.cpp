// The parts of a network, as a user would write them.
#include <weir/model.hpp>

namespace {

// Switch n is linked to those whose numbers differ from n in one bit. Routes mend the lowest bit first.
class Hypercube : public weir::Topology {
 public:
  using Topology::Topology;

  Plan plan(std::size_t ends) override {
    Plan plan{.switches = std::bit_ceil(ends), .links = {}};
    for (std::size_t end = 0; end < ends; ++end) plan.links.emplace_back(end, ends + end);
    for (std::size_t bit = 1; bit < plan.switches; bit *= 2) {
      for (std::size_t here = 0; here < plan.switches; ++here) {
        if ((here & bit) == 0) plan.links.emplace_back(ends + here, ends + (here | bit));
      }
    }
    return plan;
  }

  std::optional<std::size_t> next_switch(std::size_t from, std::size_t to, std::size_t /*spread*/) const override {
    return from ^ (std::size_t{1} << std::countr_zero(from ^ to));
  }
};

class Spray : public weir::Routing {
 public:
  using Routing::Routing;

  std::size_t choose(const Hop& hop, weir::Packet& packet) const override {
    if (*strays_) return 0;
    const auto ports = hop.routes.closer_ports(hop.here, packet.header.destination);
    return ports.empty() ? hop.routes.port_for(hop.here, packet.header.destination)
                         : ports[hop.random.below(ports.size())];
  }

 private:
  weir::Param<bool> strays_{*this, "strays", false, "Whether it picks a port that leads to no switch"};
};

class Leisurely : public weir::Link {
 public:
  using Link::Link;

  Passage pass(const weir::Packet& /*packet*/, weir::Picos earliest) const override {
    const weir::Picos each = std::chrono::microseconds(1);
    return {earliest, earliest + each, each};
  }
};

class Last : public weir::Arbiter {
 public:
  using Arbiter::Arbiter;

  std::size_t choose(std::size_t /*resource*/, std::span<const Request> requests) override {
    ++choices_;
    return requests.size() - 1;
  }

 private:
  weir::Counter choices_{*this, "choices", "Times that it was asked"};
};

const weir::Registration<Leisurely> kLeisurely{"leisurely", "Any packet takes a microsecond"};
const weir::Registration<Last> kLast{"last", "The last request wins"};
const weir::Registration<Hypercube> kHypercube{"hypercube", "A node on each corner"};
const weir::Registration<Spray> kSpray{"spray", "Any shortest way, by chance"};

}  // namespace
