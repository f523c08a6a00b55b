#pragma once

#include "active/administrator.hpp"
#include "active/cpu_port.hpp"
#include "active/dispatch_unit.hpp"
#include "active/handler_figures.hpp"
#include "active/send_unit.hpp"
#include "active/streams.hpp"
#include "net/endpoint.hpp"
#include "tlm/agenda.hpp"

namespace weir {

// The hardware that runs handlers: data buffers and their administrator, the dispatch unit, an ATB for each CPU and
// the send unit. It is an endpoint like any other, so a switch, a NIC or a disk controller can have one.
//
// An invocation starts only when all that it will need is reserved: a buffer for its arguments, a window of buffers
// for its stream, and their ATB slots. Until then it waits in the network.
class ActiveSide final : public Endpoint {
 public:
  // Its parameters and blocks are declared on `node`.
  ActiveSide(const sc_module_name& name, const Config& config, Component& node, std::uint32_t cpus, std::uint32_t mtu);

  CpuPort& cpu_port(std::uint32_t cpu) const { return *cpu_ports_[cpu]; }
  std::uint32_t cpu_count() const { return atbs_.size(); }
  std::uint32_t buffer_count() const { return *buffer_count_; }
  std::uint32_t mtu() const { return mtu_; }
  std::uint32_t window() const { return window_; }

  // By handler ID, for reports.
  void name_handlers(std::vector<std::string> names) { handler_names_ = std::move(names); }
  // A handler without figures is not checked for leaks or cycles either.
  void measure_handler(std::uint32_t id, HandlerFigures& figures);
  std::string name_of(const Header& header) const;
  void describe_waits(std::vector<Finding>& findings) const override;

  // For reports and debuggers. A CPU may have no current invocation. The others are ready or wait; if they have run,
  // their registers are in the kernel's frame for their number.
  const Invocation* current(std::uint32_t cpu) const { return cpu_ports_[cpu]->queue().current(); }
  std::vector<const Invocation*> invocations() const;
  // Lines of text: who holds each buffer, and how much of it has arrived.
  std::string describe_buffers() const;

 private:
  friend class CpuPort;

  DispatchUnit& dispatch() const { return *dispatch_; }
  const Checks& checks() const { return checks_; }
  SendUnit& send_unit() { return send_unit_; }
  DataBuffer* translate(const Invocation& invocation, Atb::Slots slots, std::uint32_t block);
  DataBuffer& take_send_buffer();
  void enable();
  void release(Invocation& invocation, std::uint32_t end_offset);
  void finish(Invocation& invocation);

  bool receive(Packet& packet) override;
  bool invoke(const Packet& packet);
  bool is_valid_invocation(const Packet& packet);
  void begin_record(Invocation& invocation, const Packet& packet) const;
  void fill(const Packet& packet);
  void report_overlap(const Header& header, const Invocation* reader, const std::string& what);
  void wake_senders();
  std::uint32_t map_new_buffer(std::uint32_t cpu, Atb::Slots slots, std::uint32_t block);
  void free_stream_blocks(Invocation& invocation, std::uint32_t end_block);
  std::uint32_t limit_of(const Invocation& invocation) const;

  Param<std::uint32_t> buffer_count_;
  Param<std::uint32_t> wanted_window_;
  Param<Picos> slice_;
  std::uint32_t mtu_;
  std::uint32_t window_ = 0;

  Checks checks_;
  Slot<DispatchUnit> dispatch_;
  Slot<BufferAdministrator> administrator_;
  SendUnit send_unit_;
  std::vector<Slot<Atb>> atbs_;
  std::vector<std::unique_ptr<CpuPort>> cpu_ports_;

  std::vector<DataBuffer> buffers_;
  std::vector<std::unique_ptr<Invocation>> invocations_;  // by number
  Streams streams_;
  Agenda dispatching_{*this};
  Timer retry_timer_{*this, [this] { port().offer_again(invoke_lane); }};
  bool enabled_ = false;
  std::optional<Header> waiting_;  // the invocation that holds its lane
  std::vector<std::string> handler_names_;
  std::vector<HandlerFigures*> figures_;  // by handler ID

  Counter invoked_{*this, "invocations", "Handlers started"};
  Counter stream_bytes_{*this, "stream_bytes", "Bytes that arrived in streams"};
  Counter credits_{*this, "stream_credits", "Credits sent to the senders of streams"};
};

}  // namespace weir
