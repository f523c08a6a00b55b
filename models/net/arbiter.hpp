#pragma once

#include <span>

#include "base/component.hpp"
#include "base/time.hpp"

namespace weir {

// Decides between the inputs of a switch that want the same thing. One arbiter serves the whole switch.
class Arbiter : public Component {
 public:
  static constexpr const char* kKind = "arbiter";
  using Component::Component;

  struct Request {
    std::size_t input;  // the number of its port
    Picos since;        // when its packet began to wait
  };

  // Returns the index in `requests` of the winner, which is then served. There is at least one request.
  // `resource` stands for what they want, such as one lane of one output: keep any history separately for each.
  virtual std::size_t choose(std::size_t resource, std::span<const Request> requests) = 0;

  // Calls choose(), and checks its answer.
  std::size_t arbitrate(std::size_t resource, std::span<const Request> requests);

  // True if choose() always gives the oldest request, so that a plain queue can stand in for it.
  virtual bool is_first_come() const { return false; }
};

}  // namespace weir
