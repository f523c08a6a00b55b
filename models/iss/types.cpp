#include "iss/types.hpp"

namespace weir::iss {

std::string_view Trap::cause() const {
  // clang-format off
  if (is_interrupt) {
    switch (static_cast<Interrupt>(code)) {
      case Interrupt::software: return "software interrupt";
      case Interrupt::timer: return "timer interrupt";
      case Interrupt::external: return "external interrupt";
      case Interrupt::supervisor_software: return "supervisor software interrupt";
      case Interrupt::supervisor_timer: return "supervisor timer interrupt";
      case Interrupt::supervisor_external: return "supervisor external interrupt";
    }
  }
  switch (static_cast<Exception>(code)) {
    case Exception::misaligned_fetch: return "misaligned instruction address";
    case Exception::fetch_fault: return "instruction access fault";
    case Exception::illegal_instruction: return "illegal instruction";
    case Exception::breakpoint: return "breakpoint";
    case Exception::misaligned_load: return "misaligned load address";
    case Exception::load_fault: return "load access fault";
    case Exception::misaligned_store: return "misaligned store address";
    case Exception::store_fault: return "store access fault";
    case Exception::user_call: return "environment call from user mode";
    case Exception::machine_call: return "environment call from machine mode";
    case Exception::supervisor_call: return "environment call from supervisor mode";
    case Exception::fetch_page_fault: return "instruction page fault";
    case Exception::load_page_fault: return "load page fault";
    case Exception::store_page_fault: return "store page fault";
  }
  // clang-format on
  return "unknown trap";
}

}  // namespace weir::iss
