#pragma once

#include <weir/abi/memory_map.h>

#include "bus/core_access.hpp"
#include "memory/dma.hpp"
#include "memory/ram.hpp"
#include "net/packet.hpp"
#include "timing/checked_access.hpp"

namespace weir {

// One of a NIC's engines, which moves one payload at a time into or out of the SRAM.
class DmaEngine : public Component {
 public:
  Dma sram;

  DmaEngine(const Config& config, Ram& ram)
      : Component(config),
        sram(*this, this->config().name().c_str(), WEIR_NIC_SRAM_BASE, ram.size()),
        timing_(ram.timing()) {
    sram.socket.bind(ram.add_port());
  }

  // Stalls the command while the engine is busy, and returns when data can start to move.
  Picos begin(Access& access, Picos earliest = Picos{0}) {
    access.stall_until(start_after(access.time(), Moment{free_, {this, "an earlier transfer"}}).time);
    began_ = std::max(access.time(), earliest);
    return began_ + *setup_;
  }

  Picos end(Picos done) {
    ++transfers_;
    busy_ += (done - began_).count();
    return free_ = done;
  }

  // For a payload in a data buffer, which holds its bytes itself but takes the SRAM's time.
  Picos move_buffer(const Packet& packet, bool is_write, Picos start) {
    return end(packet.payload.empty() ? start : ask_memory(timing_, 0, packet.payload.size(), is_write, start).done);
  }

  Picos free() const { return free_; }

 private:
  Param<Picos> setup_{*this, "setup", 50ns, "From a command to its first word", assumed("ten cycles"), {{0ns, 1s}}};
  Counter transfers_{*this, "transfers", "Payloads moved"};
  Counter busy_{*this, "busy_ps", "Time spent on them"};
  MemoryModel& timing_;
  Picos began_{0};
  Picos free_{0};
};

}  // namespace weir
