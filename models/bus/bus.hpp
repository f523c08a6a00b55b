#pragma once

#include <memory>
#include <vector>

#include "bus/sockets.hpp"

namespace weir {

// The address map of one initiator. It takes no time, and each target sees addresses that start at zero.
// Its sockets belong to the module around it, so make and fill it in that module's constructor.
class Bus {
 public:
  TargetSocket in;

  explicit Bus(const std::string& name);
  Bus(const Bus&) = delete;
  Bus& operator=(const Bus&) = delete;

  bool is_free(std::uint64_t base, std::uint64_t size) const;
  void map(std::uint64_t base, std::uint64_t size, AnyTargetSocket& target);
  // Hides whatever is mapped at these addresses, which must grant no DMI there.
  void map_over(std::uint64_t base, std::uint64_t size, AnyTargetSocket& target);
  // Answers only where nothing else is mapped, now or later.
  void map_under(std::uint64_t base, std::uint64_t size, AnyTargetSocket& target);

 private:
  struct Region {
    std::uint64_t base;
    std::uint64_t last_offset;
    std::unique_ptr<InitiatorSocket> out;
  };

  Region connect(std::uint64_t base, std::uint64_t size, AnyTargetSocket& target);
  const Region* find(std::uint64_t address) const;
  void transport(Transaction& transaction, sc_core::sc_time& delay);
  unsigned debug(Transaction& transaction);
  bool dmi(Transaction& transaction, tlm::tlm_dmi& grant);

  std::string name_;
  std::vector<Region> regions_;      // The first that has an address answers.
  std::ptrdiff_t mapped_under_ = 0;  // They are the last.
};

}  // namespace weir
