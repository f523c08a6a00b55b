#pragma once

#include <string>

namespace weir {

// A node can derive from this to give some of the devices directly inside it timelines of their own, as if they were
// nodes. A core then does not stop for events that cannot affect it. Such parts must have a latency between them.
class TimelineSplitter {
 public:
  virtual ~TimelineSplitter() = default;
  virtual bool has_own_timeline(const std::string& device) const = 0;
};

}  // namespace weir
