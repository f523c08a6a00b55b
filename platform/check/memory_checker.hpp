#pragma once

#include "check/thread.hpp"
#include "system/computer/processors.hpp"
#include "system/environment.hpp"

namespace weir::check {

// What the checkers of all memories share.
struct Session {
  Environment& environment;
  bool checks_everything;  // Otherwise, only what -fsanitize=address asks for.
  Sites sites = {};
  std::set<iss::Address> entries = {};
  std::map<const ElfImage*, std::map<std::uint64_t, Function>> functions = {};
  std::uint32_t memories = 0;
  std::vector<Finding> findings = {};  // of the first mistake
  std::set<std::string> remarks = {};
};

// Checks the code that runs in one memory. Each kind of software has a subclass, which knows its threads.
class MemoryChecker {
 public:
  MemoryChecker(const MemoryChecker&) = delete;
  MemoryChecker& operator=(const MemoryChecker&) = delete;
  virtual ~MemoryChecker() = default;

  // Once the run has ended well.
  virtual void last_look() {}
  // -fsanitize=address has stored that code for the eight bytes at an address.
  void set_red_zone(std::size_t core, std::uint64_t address, std::uint8_t code);

 protected:
  // The shadow has `extra_bytes` after those of the memory.
  MemoryChecker(Session& session, const Software& software, std::uint64_t extra_bytes = 0);

  // Null if the core is in code that is not checked.
  virtual Thread* thread_on(std::size_t core) = 0;
  virtual void read_unchecked(std::size_t /*core*/, std::span<const std::uint64_t> /*log*/) {}
  virtual void changed_mode(std::size_t /*core*/, const iss::Trap* /*taken*/) {}
  virtual void uses_device(std::size_t /*core*/, iss::AccessKind /*access*/, std::uint64_t /*address*/,
                           std::span<const std::byte> /*data*/) {}
  virtual void read_from_device(Thread& /*thread*/, std::uint64_t /*offset*/) {}
  virtual void calls_portals(Thread& /*thread*/, const Thread::Call& /*call*/) {}
  // Whether that block is meant to outlive all pointers to it.
  virtual bool may_be_left(const Heap::Block& /*block*/) const { return false; }
  // Whether races are not looked for in the accesses made there.
  virtual bool is_opaque(Site /*site*/) { return false; }

  Cpu& cpu(std::size_t core) const { return *processors_.cores()[core].cpu; }
  std::size_t core_count() const { return processors_.cores().size(); }
  Ram& ram() const { return processors_.ram(); }
  Window all_of_ram() const { return Window::onto(0, processors_.ram_base(), ram().size()); }
  // Zeros if it is not in the memory.
  template <class T>
  T peek(std::uint64_t offset) const {
    T value{};
    if (ram().contains(offset, sizeof value))
      std::memcpy(&value, ram().peek(offset, sizeof value).data(), sizeof value);
    return value;
  }
  // Puts it at all the ports of the node that the memory is in.
  void post(Messenger& messenger) const;
  bool is_known_function(std::uint64_t pc) const { return functions_.contains(pc); }
  Site site_of(Thread& thread, std::uint64_t pc);
  Deed deed_of(Thread& thread, std::uint64_t pc) { return {site_of(thread, pc), thread.actor}; }

  // ---- memory_checker_order.cpp

  // A word that threads release to and acquire from.
  struct Sync {
    VectorClock clock;
    bool is_open = false;  // Its plain loads acquire, and its plain stores release.
  };
  Sync& sync_at(std::uint64_t offset);
  SharedHistory history_of(Thread& thread);

  // ---- memory_checker_heap.cpp

  // A block that is left is then a leak unless something outside the thread's dead frames points to it.
  void bury_frames(const Thread& thread, std::uint64_t stack_pointer);
  void look_for_leaks(const AddressSpace& space, std::uint64_t first_offset, std::vector<std::uint64_t> pointers);
  // The registers that may hold pointers. A thread that has called exit() has only those that calls keep.
  std::vector<std::uint64_t> registers_of(std::size_t core, const Thread* exiting) const;

  // ---- memory_checker_reports.cpp

  void report(std::vector<Finding> findings);
  void report_forbidden(Thread& thread, std::uint64_t pc, std::uint64_t offset, const std::string& did);
  void check_sent(Thread& thread, std::uint64_t pc, std::uint64_t address, std::uint64_t bytes);
  // For the adapter's descriptor at that address.
  void check_posted(Thread& thread, std::uint64_t pc, std::uint64_t descriptor);

  Session& session_;
  const Component& node_;
  Processors& processors_;
  const NodeCode& code_;
  const std::uint32_t number_;
  const unsigned word_bytes_;
  Shadow shadow_;
  Races races_;
  // The offsets of a scratchpad, where a plain store is how one CPU tells another.
  Window scratchpad_;

 private:
  class Reader;

  void read(Thread& thread, std::span<const std::uint64_t> log);
  template <bool MayRace>
  const std::uint64_t* read_usual(Thread& thread, const std::uint64_t* entry, const std::uint64_t* end);
  void access_slowly(Thread& thread, const iss::Probe& probe, std::uint64_t address);
  bool is_allowed(Thread& thread, const iss::Probe& probe, std::uint64_t offset);
  void open_frame(Thread& thread, std::uint64_t top, std::uint64_t bottom);
  void call(Thread& thread, const iss::Probe& probe, std::uint64_t return_address);
  void leave(Thread& thread, std::uint64_t return_address, std::uint64_t result);
  Site context_of(Thread& thread);

  // memory_checker_order.cpp
  void note_plain(Thread& thread, const iss::Probe& probe, std::uint64_t offset, Races::Use use);
  void note_range(Thread& thread, Site site, std::uint64_t offset, std::uint64_t bytes, Races::Use use);
  void order_access(Thread& thread, const iss::Probe& probe, std::uint64_t offset, Thread::Fencing fencing);
  void order_atomic(Thread& thread, const iss::Probe& probe, std::uint64_t offset);
  void fence(Thread& thread, const iss::Probe& probe);
  bool is_atomic_in_source(Site site, Races::Use use);
  Sync* find_sync(std::uint64_t offset);

  // memory_checker_heap.cpp
  void enter(Thread& thread, const Thread::Call& call);
  void finish(Thread& thread, const Thread::Call& call, std::uint64_t result);
  Heap::Block* block_to_free(Thread& thread, const Thread::Call& call);
  void allocate(Thread& thread, const Thread::Call& call, std::uint64_t address, std::uint64_t bytes,
                Shadow::Flags flags);
  void free(Thread& thread, const Thread::Call& call, Heap::Block& block);
  void finish_realloc(Thread& thread, const Thread::Call& call, std::uint64_t result);
  void move_break(Thread& thread, std::uint64_t old_break, std::uint64_t bytes);
  void check_range(Thread& thread, std::uint64_t pc, std::uint64_t address, std::uint64_t bytes, const char* verb);
  void finish_copy(Thread& thread, const Thread::Call& call);

  // memory_checker_reports.cpp
  Finding finding(const Deed& deed, const std::string& kind, const std::string& what) const;
  void add_block(std::vector<Finding>& findings, const Heap::Block& block) const;
  std::string describe_place(const Thread& thread, std::uint64_t offset, std::vector<Finding>& findings) const;
  void report_bad_free(Thread& thread, const Thread::Call& call, const Heap::Block* block);
  void report_race(Thread& thread, Site site, const char* verb, const Races::Conflict& conflict);
  void report_leaks(const std::vector<const Heap::Block*>& lost);

  const std::uint64_t address_mask_;
  std::vector<std::unique_ptr<iss::ProbeReader>> readers_;
  std::unordered_map<std::uint64_t, Function> functions_;
  std::unordered_map<std::uint64_t, Sync> syncs_;              // by the offset of a word that has Shadow::kSync
  std::unordered_map<std::uint64_t, bool> reads_words_;        // by PC
  std::unordered_map<std::uint64_t, bool> stores_atomically_;  // by PC
  // Blocks in realloc(), which the allocator may give to another thread before that returns.
  std::map<const Thread*, Heap::Block> moving_;
};

// The checker for that kind of software.
std::unique_ptr<MemoryChecker> check_handlers(Session& session, const Software& software);
std::unique_ptr<MemoryChecker> check_program(Session& session, const Software& software);
std::unique_ptr<MemoryChecker> check_job(Session& session, const Software& software);

void post_at_ports(const Component& node, Messenger& messenger);

// Such as "read 4 bytes".
std::string describe_access(const char* verb, std::uint64_t bytes);
const char* verb_for(Races::Use use);

inline const iss::Probe& probe_at(const std::uint64_t* entry) {
  return *reinterpret_cast<const iss::Probe*>(*entry);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace weir::check
