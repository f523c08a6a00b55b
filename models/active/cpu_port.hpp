#pragma once

#include <list>

#include "active/cycle_meter.hpp"
#include "active/data_buffer.hpp"
#include "active/kept_buffers.hpp"
#include "active/run_queue.hpp"
#include "bus/registers.hpp"

namespace weir {

class ActiveSide;

// What one CPU sees of an active side: the two pages of registers, and the current invocation's buffers.
class CpuPort final : public Device {
 public:
  static constexpr const char* kNoHandler = "no handler is running on this CPU";
  static constexpr std::uint64_t kBuffersBase = WEIR_ARGS_BASE;
  static constexpr std::uint64_t kBuffersBytes = WEIR_STREAM_END - kBuffersBase;

  Registers kernel_registers{"kernel_registers"};
  Registers handler_registers{"handler_registers"};
  TargetSocket buffers;
  // To be set: makes the CPU try a blocked access again.
  std::function<void()> wake = [] {};
  // Invocations that were given to this CPU and have not returned.
  std::uint32_t resident = 0;
  // When the last of them becomes ready, if that is varied by chance.
  Picos last_ready{0};

  CpuPort(const sc_module_name& name, const Config& config, ActiveSide& side, std::uint32_t index, Picos slice);

  RunQueue& queue() { return queue_; }
  const RunQueue& queue() const { return queue_; }

  // Call when an invocation of this CPU has returned.
  void retire(const Invocation& run);

  // Of its invocations that wait to send, these make ready the first for each lane that has room, and those that feed
  // the stream of a credit. Waking more would only have the kernel switch to each in vain.
  void wake_senders();
  void wake_feeders(const Header& credit);

  // Without this, nothing is measured, and the checkers that need to see the CPU are off.
  void watch(CoreView& core);
  // Brings the handlers' figures up to date.
  void settle();

  // The arrow ends in the handler now if it has the CPU, and otherwise when it next gets it.
  void trace_arrival(Invocation& run, TraceMark cause) const;

  // Takes back the CPU's direct access to these addresses.
  void revoke(std::uint32_t begin, std::uint32_t end);

 private:
  // Where an address lies: in a buffer, or not yet, or never.
  struct Place {
    enum class Flaw { none, no_handler, outside, released, discarded };

    DataBuffer* buffer = nullptr;
    std::uint32_t offset = 0;
    Flaw flaw = Flaw::none;
  };

  // The run that returned last, whose context the next new one gets.
  struct LastRun {
    std::uint32_t context;
    std::uint8_t handler;
    std::uint32_t entry;
  };

  void add_kernel_registers();
  void add_handler_registers();
  void note_use(const Registers& page);
  void on_read(Registers& page, std::uint32_t offset, std::function<std::uint32_t(Invocation&)> read);
  void on_read(Registers& page, std::uint32_t offset, std::function<std::uint32_t(Invocation&, Access&)> read);
  void on_write(Registers& page, std::uint32_t offset, std::function<void(Invocation&, std::uint32_t, Access&)> write);

  Tracer::Track handler_track() const { return {core_ != nullptr ? core_->core() : *this, "handler"}; }
  void trace_turn(Invocation* run) const;
  Picos time_tied(const Invocation& run) const;
  std::uint64_t all_time_tied() const;
  std::uint32_t run_next();
  std::uint32_t run_again(Access& access);
  void finish(Invocation& run, Access& access);
  void block(Invocation::State reason, Access& access);

  // In cpu_port_checks.cpp. `verb` says what the handler did.
  bool is_checked(Place::Flaw flaw) const;
  std::string describe_access(Place::Flaw flaw, std::uint32_t address, const char* verb) const;
  std::size_t string_bytes(std::uint32_t address, std::size_t word_bytes);
  void check_trap(const Invocation& run, std::uint32_t stack_pointer, Access& access);
  std::string flaw_at_return(const Invocation& run) const;
  void blame(std::uint64_t pc, const std::string& what, Access& access);

  // In cpu_port_buffers.cpp.
  static bool in_send_buffer(std::uint32_t address) {
    return address >= WEIR_SEND_BASE && address < WEIR_SCRATCHPAD_BASE;
  }
  static bool in_scratchpad(std::uint32_t address) {
    return address >= WEIR_SCRATCHPAD_BASE && address < WEIR_KEPT_BASE;
  }
  bool is_shared_window(std::uint32_t address) const;
  KeptBuffers::Kept* kept_behind(std::uint32_t address) const;
  void revoke_from_others(std::uint32_t begin, std::uint32_t end);
  void use_scratchpad(std::uint32_t address, bool is_write, Access& access);
  Place locate(std::uint32_t address);
  std::optional<Picos> reach(std::uint32_t address, std::uint32_t length, const char* verb, Access& access);
  void copy(std::uint32_t address, std::span<std::uint8_t> data, bool into_buffers);
  void transport(Transaction& transaction, sc_core::sc_time& delay);
  unsigned debug(Transaction& transaction);
  bool grant(Transaction& transaction, tlm::tlm_dmi& dmi);

  // In cpu_port_send.cpp.
  void add_send_registers();
  void forward(Invocation& sender, const Course& course, std::uint32_t length, std::uint8_t kind, Access& access);
  void wait_to_send(std::list<Invocation*>& line, Access& access);
  void stop_waiting(Invocation& sender);
  bool may_feed(const Header& header, Access& access);
  void send(Invocation& sender, const Course* forwarded, Access& access);
  void note_read(std::uint32_t address, Picos time);
  Packet empty_packet(const Invocation& sender, const Course* forwarded) const;
  void disguise(Packet& packet, const Course& course) const;
  Picos gather(Invocation& sender, Packet&& packet);
  void send_gathered(Invocation& sender);
  Picos emit(Invocation& sender, Packet&& packet);

  // In cpu_port_services.cpp. Those that return nothing or false have refused the access.
  void add_port_registers();
  void add_timer_registers();
  void add_kept_registers();
  void add_semaphore_registers();
  void add_host_registers();
  bool has_port(std::uint32_t port, Access& access) const;
  KeptBuffers::Kept* kept_at(std::uint32_t address, const char* verb, Access& access);
  bool may_reach_host(const Invocation& run, std::uint32_t length, bool is_write, Access& access) const;

  ActiveSide& side_;
  std::uint32_t index_;
  RunQueue queue_;
  std::array<std::list<Invocation*>, kLanes> waiting_for_room_;
  std::list<Invocation*> waiting_for_credit_;
  std::optional<LastRun> last_;
  CoreView* core_ = nullptr;
  std::optional<CycleMeter> meter_;
  DataBuffer* send_buffer_ = nullptr;
  bool send_buffer_dirty_ = false;
  bool has_granted_ = false;              // any direct access, since all was last taken back
  const std::uint8_t* polled_ = nullptr;  // what it last read of the scratchpad
  std::uint32_t table_id_ = 0;
  Picos last_access_{0};
  Picos slice_;
  Picos tied_to_retired_{0};
  Counter tied_{*this, "tied_ps",
                "Summed lives of invocations that named this CPU, had a stream or a team, or outlasted a slice",
                [this] { return all_time_tied(); }};
  Counter switches_{*this, "resumptions", "Times that the CPU went back to a handler that it had put aside"};
};

}  // namespace weir
