#pragma once

#include "bus/registers.hpp"
#include "devices/seastar/ecc.hpp"
#include "devices/seastar/receive_engine.hpp"
#include "devices/seastar/send_engine.hpp"
#include "net/router.hpp"

namespace weir::seastar {

// All of a SeaStar but its core and scratch memory, behind the registers of <weir/abi/seastar.h>.
class Chip {
 public:
  // Those of its blocks, which must be on the timeline of the scratch memory.
  static constexpr std::array kParts{"dma", "hypertransport", "router", "crossbar", "uplink", "ecc"};

  std::function<void()> wake = [] {};  // The event word has changed, or a read has been answered.

  // Its blocks become those of `node`, in whose constructor it must be built.
  Chip(Device& node, Ram& host_memory, Ram& scratch, Registers& registers);

  Router& router() { return router_; }
  Uplink& uplink() const { return *uplink_; }
  HyperTransport& hypertransport() const { return *hypertransport_; }
  Ecc& ecc() const { return *ecc_; }
  std::uint32_t streams() const { return receiver_->streams(); }

  // `ids` are those of all SeaStars, by their numbers. It must outlive the run.
  void set_identity(std::uint16_t self, const std::vector<NodeId>& ids);
  // It starts off. Each change empties it. Its router runs in either case.
  void set_power(bool on);

 private:
  struct Dma : Component {
    using Component::Component;

    // clang-format off
    Param<Bandwidth> bandwidth{*this, "bandwidth", 2240_MBps, "Rate of each engine",
                               measured("Red Storm's 2.1 GB/s for long messages"), {{1_MBps, 10'000_GBps}}};
    Param<Picos> access_time{*this, "access_time", 8ns, "Time that the NIC's core takes to use a register",
                             assumed("four cycles of an on-chip bus"), {{0ns, 1ms}}};
    // clang-format on
    Counter dropped{*this, "dropped", "Packets that came while the node was off"};
  };

  using Command = void (Chip::*)(std::uint32_t value, Access& access);
  void on_write(std::uint32_t offset, Command command);
  void on_read(std::uint32_t offset, std::uint32_t (Chip::*reader)());

  std::uint32_t events() const;
  std::uint32_t show_events() { return events_seen_ = events(); }
  std::uint32_t take_done();
  std::uint32_t take_ecc() { return ecc_->take_report(); }
  void send(std::uint32_t address, Access& access);
  void take_header(std::uint32_t address, Access& access);
  void direct(std::uint32_t address, Access& access);
  void write_host(std::uint32_t address, Access& access);
  void read_host(std::uint32_t address, Access& access);
  void interrupt(std::uint32_t causes, Access& access);
  void set_timer(std::uint32_t nanoseconds, Access& access);

  std::uint32_t scratch_offset(std::uint32_t address, std::uint32_t length) const;
  template <class T>
  T command_at(std::uint32_t address) const;
  weir_seastar_copy copy_at(std::uint32_t address) const;
  void changed();

  bool take(const Payload& packet, TraceMark last_seen);

  Ram& scratch_;
  Registers& registers_;
  Dma dma_;
  std::unique_ptr<HyperTransport> hypertransport_;
  std::unique_ptr<Uplink> uplink_;
  EngineContext context_{*hypertransport_, *uplink_, *dma_.bandwidth};
  std::unique_ptr<SendEngine> sender_;
  std::unique_ptr<ReceiveEngine> receiver_;
  std::unique_ptr<Ecc> ecc_;
  Timer timer_;
  bool is_on_ = false;
  bool timer_due_ = false;
  std::uint16_t host_writes_ = 0;
  std::uint32_t events_seen_ = 0;  // by the core
  Router router_;
};

}  // namespace weir::seastar
