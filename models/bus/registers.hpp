#pragma once

#include <functional>
#include <vector>

#include "bus/core_access.hpp"
#include "bus/sockets.hpp"
#include "kernel/outside.hpp"

namespace weir {

// A device's 32-bit registers. Any other size, offset or direction gets an error response.
class Registers {
 public:
  using Reader = std::function<std::uint32_t(Access&)>;
  using Writer = std::function<void(std::uint32_t value, Access&)>;

  TargetSocket socket;

  explicit Registers(const char* name);

  void on_read(std::uint32_t offset, Reader reader) { at(offset).read = std::move(reader); }
  void on_write(std::uint32_t offset, Writer writer) { at(offset).write = std::move(writer); }

  // For registers that stand for the outside: a write waits until that admits it.
  void lead_to(Outside& outside) { outside_ = &outside; }

  // A register that just holds a value, which must outlive this.
  void hold(std::uint32_t offset, std::uint32_t& value);

 private:
  struct Register {
    Reader read;
    Writer write;
  };

  Register& at(std::uint32_t offset);
  void transport(Transaction& transaction, sc_core::sc_time& delay);

  std::vector<Register> registers_;
  Outside* outside_ = nullptr;
};

}  // namespace weir
