#pragma once

#include "devices/seastar/router.hpp"

namespace weir::seastar {

// The cables of a mesh or torus. Places that have no node get a router of their own, so that every route exists.
class Network {
 public:
  using Ends = std::array<const Component*, 2>;

  // Links and spare routers become blocks of `owner`.
  explicit Network(Component& owner) : owner_(owner), links_(owner.child("link")) {}

  // `routers` take the first places. Returns the two ports of each link.
  std::vector<Ends> build(const Grid& grid, std::vector<Router*> routers);

 private:
  Component& owner_;
  Links links_;
  Grid grid_;
  std::vector<std::unique_ptr<Router>> spares_;
};

}  // namespace weir::seastar
