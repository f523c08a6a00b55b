#pragma once

#include "base/param.hpp"

namespace weir {

// The timing of one disk, which serves accesses in the order in which they come.
class Disk : public Component {
 public:
  static constexpr const char* kKind = "disk";
  using Component::Component;

  // The bytes pass the head at an even pace between the two.
  struct Span {
    Picos begin;
    Picos end;
  };

  Span access(std::uint64_t position, std::uint64_t bytes, Picos earliest) {
    const Picos start = std::max(earliest, busy_until_);
    const Span span = serve(position, bytes, start);
    busy_until_ = span.end;
    bytes_ += bytes;
    busy_ += (span.end - start).count();
    return span;
  }

 protected:
  // The disk is free from `start`.
  virtual Span serve(std::uint64_t position, std::uint64_t bytes, Picos start) = 0;

 private:
  Picos busy_until_{0};
  Counter bytes_{*this, "bytes", "Bytes read and written"};
  Counter busy_{*this, "busy_ps", "Time spent seeking, rotating and transferring"};
};

}  // namespace weir
