#pragma once

#include "base/tracer.hpp"
#include "bus/sockets.hpp"

namespace weir {

// A threadless device's way into a memory, which it sees at `base`.
class Dma {
 public:
  InitiatorSocket socket;

  Dma(const Component& owner, const char* name, std::uint64_t base, std::uint64_t size)
      : socket(name), track_(owner, name), base_(base), size_(size) {}

  bool reaches(std::uint64_t address, std::uint64_t bytes) const {
    return bytes == 0 || (address >= base_ && address - base_ <= size_ && bytes <= size_ - (address - base_));
  }

  // The data moves at once, and must be within reach. Each returns when the memory is done.
  Picos read(std::uint64_t address, void* data, std::size_t bytes, Picos start) {
    return move(tlm::TLM_READ_COMMAND, address, data, bytes, start, {});
  }
  Picos write(std::uint64_t address, const void* data, std::size_t bytes, Picos start, TraceMark cause = {}) {
    return move(tlm::TLM_WRITE_COMMAND, address, const_cast<void*>(data), bytes, start, cause);
  }

  // For bytes that have come another way.
  void peek(std::uint64_t address, void* data, std::size_t bytes) {
    mark_ = {};
    if (bytes == 0) return;
    prepare(transaction_, tlm::TLM_READ_COMMAND, address - base_, data, bytes);
    socket->transport_dbg(transaction_);
  }

  // Where the latest transfer is on the timeline.
  TraceMark mark() const { return mark_; }

 private:
  Picos move(tlm::tlm_command command, std::uint64_t address, void* data, std::size_t bytes, Picos start,
             TraceMark cause) {
    start = std::max(start, now());
    mark_ = {};
    if (bytes == 0) return start;
    prepare(transaction_, command, address - base_, data, bytes);
    const Picos done = now() + socket.transport_early(transaction_, start - now());
    if (Tracer* tracer = Tracer::active)
      mark_ = tracer->span(track_, transaction_.is_read() ? "read" : "write", start, done, cause);
    return done;
  }

  Tracer::Track track_;
  TraceMark mark_;
  std::uint64_t base_;
  std::uint64_t size_;
  Transaction transaction_;
};

}  // namespace weir
