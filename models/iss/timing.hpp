#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "iss/branch_table.hpp"
#include "iss/instruction.hpp"
#include "iss/types.hpp"

// What a hart asks of its timing models. They return costs and never wait.
namespace weir::iss {

struct FastTables;
class MemoryUnit;
class Miss;

// Cycles from the end of the previous instruction, with any wait for operands; 0 if the two issue together.
struct InstructionCost {
  static constexpr unsigned kMost = 4096;

  unsigned straight = 1;  // If execution goes on with the next instruction.
  unsigned taken = 1;     // If this one jumps.

  // For a multiplication or division that may take up to `most_added` cycles more; see operand_cycles(). The first
  // `hidden` of those delay nothing.
  enum class Varies : uint8_t { never, with_first, with_second, with_both } varies = Varies::never;
  unsigned most_added = 0;
  unsigned hidden = 0;

  bool may_overlap = false;  // A load whose address needs no earlier miss; see miss_window().
};

class PipelineTiming {
 public:
  virtual ~PipelineTiming() = default;

  // One cost for each instruction of a block. It is asked once, and cores with equal signatures share the answer.
  virtual std::vector<InstructionCost> schedule(std::span<const Instruction> block) const = 0;
  virtual std::string signature() const = 0;
  virtual Cycles trap_cycles() const = 0;

  // The cycles to add to the schedule's, for an instruction whose cost `varies`. It has no state. Unless an operand
  // is zero, or a signed division's and negative, only the place of its highest set bit matters, and of two operands
  // only the distance between those places.
  virtual unsigned operand_cycles(const Instruction& /*instruction*/, uint64_t /*first*/, uint64_t /*second*/,
                                  unsigned /*bits*/) const {
    return 0;
  }
  // The instructions within which loads' misses overlap, as MissWindow describes.
  virtual unsigned miss_window() const { return 0; }

  // A pipeline whose branches cost what their history decides is told of each conditional one as it runs, and returns
  // the cycles to add to the schedule's. `offset` is from the branch to its target.
  virtual bool follows_branches() const { return false; }
  virtual Cycles resolve_branch(Address /*pc*/, int32_t /*offset*/, bool /*taken*/) { return 0; }
  // Much faster, in place of those two: the hart keeps a table by this rule, and shows the pipeline where it is.
  virtual BranchRule branch_rule() const { return {}; }
  virtual void watch(const BranchTable& /*table*/) {}
};

// Which accesses a model need not see. Lines fall into `sets` by their low address bits. An access may be skipped if
// the last one that the model saw in that set was to the same line, and was a store if this one is.
struct SkipRule {
  unsigned line_shift = kPageShift;
  unsigned sets = 0;          // A power of two, or 0 for a model that must see every access.
  bool keeps_second = false;  // The line seen before that may be skipped too, given MemoryTiming::touch().
  bool is_free = false;       // No access ever costs anything, so the model need see none.
  // If it is not 0, any hit may be skipped, and a table may have so many slots for a set. In return, the model takes
  // each line that it replaces out of the tables.
  unsigned spread = 0;

  bool operator==(const SkipRule&) const = default;
};

struct Charge {
  Cycles stall = 0;
  bool settled = true;  // False while the line is still on its way, so that the next load must come here too.
};

// How a page was found in the page table.
struct Walk {
  std::array<Address, 4> entries{};  // physical addresses, from the root down
  uint8_t levels = 0;                // that were read
  uint8_t entry_bytes = 0;
  uint8_t page_shift = kPageShift;
};

// For the usual miss of a load, a store and a fetch: charges for it, and says where the bytes are, or returns null.
using Refill = std::byte* (*)(MemoryUnit&, Address, Miss) noexcept;
using Refills = std::array<Refill, 3>;

// Everything between a core and its cacheable memory.
class MemoryTiming {
 public:
  virtual ~MemoryTiming() = default;

  virtual SkipRule fetch_rule() const = 0;
  virtual SkipRule data_rule() const = 0;

  // The bytes lie within one line. A model that needs to see some other line again drops it from `tables`.
  virtual Charge access(AccessKind access, Address address, unsigned bytes, Cycles now, FastTables& tables) = 0;
  static constexpr bool kMayOverlap = true;  // It serves a core with a MissWindow too.
  // From MemoryUnit::refills_with(), if the model has a faster way than its virtual functions.
  virtual Refills refills(bool /*is_paged*/, bool /*overlaps*/) const { return {}; }
  // Once this has been called, access() is given physical addresses, and the drops from its `tables` take virtual ones.
  virtual void start_paging() {}
  // The stall to translate an address, before the access() to a page that was found in that way.
  virtual Cycles translate(AccessKind /*access*/, Address /*address*/, const Walk& /*walk*/, Cycles /*now*/,
                           FastTables& /*tables*/) {
    return 0;
  }
  // The hart has dropped the translations of these virtual addresses.
  virtual void forget_pages(AddressRange /*range*/) {}
  // The stall of a load or store in a contended region.
  virtual Cycles access_uncached(AccessKind /*access*/, Address /*address*/, unsigned /*bytes*/, Cycles /*now*/) {
    return 0;
  }
  // Skipped hits have left this line the most recently used of its set. It may have been invalidated since.
  virtual void touch(AccessKind access, Address line) = 0;
  virtual Cycles misaligned_cycles() const = 0;
  // A device has written this memory.
  virtual void invalidate(AddressRange range) = 0;
  // fence.i
  virtual void invalidate_code() = 0;
};

}  // namespace weir::iss
