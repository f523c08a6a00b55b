#pragma once

#include "base/param.hpp"
#include "base/tracer.hpp"

namespace weir {

// The timing of one disk, which serves accesses in the order in which they come.
class Disk : public Component {
 public:
  static constexpr const char* kKind = "disk";
  using Component::Component;

  enum class Direction : std::uint8_t { read, write };

  // The bytes pass at an even pace from `begin` to `end`, when the disk can start on its next access.
  struct Span {
    Picos begin;
    Picos end;
    Picos settling{0};  // how much longer it is until a write is safe
  };

  Span access(std::uint64_t position, std::uint64_t bytes, Picos earliest, Direction direction = Direction::read);

 protected:
  static constexpr Range<Bandwidth> kRates{{8'000}, 100'000_GBps};

  // Prices an access of at least one byte. The disk is free from `start`, which never goes back.
  virtual Span serve(std::uint64_t position, std::uint64_t bytes, Picos start, Direction direction) = 0;

 private:
  Picos busy_until_{0};
  Counter bytes_{*this, "bytes", "Bytes read and written"};
  Counter busy_{*this, "busy_ps", "Time spent finding data and transferring it"};
};

}  // namespace weir
