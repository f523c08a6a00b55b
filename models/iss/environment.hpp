#pragma once

#include <optional>
#include <span>

#include "iss/types.hpp"

namespace weir::iss {

class SharedMemory;

// Guest addresses that are backed by host memory.
struct Region {
  AddressRange range;
  uintptr_t to_host = 0;  // Added to a guest address.
  Permissions permissions = 0;
  SharedMemory* ram = nullptr;  // Set for cacheable RAM, and null for uncached memory such as a data buffer.
  Cycles read_cycles = 0;       // What an uncached access costs beyond its instruction.
  Cycles write_cycles = 0;
  bool is_contended = false;  // Uncached, but priced by MemoryTiming::access_uncached() in place of those two.

  bool is_volatile = false;  // It may change without a word to the hart, which then cannot run ahead.
  uint64_t user = 0;         // The hart's bit in `ram`.

  AddressRange host_range(AddressRange guest) const { return {guest.first + to_host, guest.last + to_host}; }
  // The part of this region, if any, that is backed by those host addresses.
  AddressRange guest_range(AddressRange host) const {
    const AddressRange common = host & host_range(range);
    return common.empty() ? AddressRange{} : AddressRange{common.first - to_host, common.last - to_host};
  }
};

enum class Completion : uint8_t {
  done,
  fault,  // The guest takes an access-fault trap.
  page_fault,
  early,    // Nothing has happened: the hart pauses inside its block, and tries again when it is next run.
  blocked,  // The instruction starts again later, in a block of its own.
  refused,  // The run is over.
};

// All that a hart knows of the system around it.
class Environment {
 public:
  virtual ~Environment() = default;

  virtual std::optional<Region> find_region(Address address, AccessKind access) = 0;
  // An aligned load or store outside every region, which spends its time on the hart's meter. It may be early,
  // unless it is `locked` to the access before it as a later part of the same instruction.
  virtual Completion access_device(AccessKind access, Address address, std::span<std::byte> data, bool locked) = 0;

  // The first cycle that is not the hart's to take, since something else comes before it.
  virtual Cycles due() = 0;
  // The hart's step in that cycle is about to meet the system.
  virtual void arrive(Cycles cycle) = 0;
  // Something is about to change that the hart may have used ahead of its time. Calls Hart::rewind().
  virtual void fall_back() = 0;

  virtual Picos local_time() const = 0;
  // The `time` CSR, if there is a timer.
  virtual std::optional<uint64_t> read_timer() = 0;
  // From when the timer has reached `ticks`, and until the next call, the supervisor timer interrupt is to be raised.
  virtual void set_supervisor_alarm(uint64_t /*ticks*/) {}
  virtual void reservation_lost(Picos when) = 0;
  // A fault if nobody serves semihosting calls.
  virtual Completion semihost() = 0;
  // Offered each store that would trap, with its virtual address. If it returns true, the store retires instead.
  virtual bool absorb_store(Address /*address*/, unsigned /*bytes*/, uint64_t /*value*/) { return false; }
  virtual void watched_store(AddressRange stored) = 0;
};

}  // namespace weir::iss
