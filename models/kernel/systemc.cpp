#include "kernel/systemc.hpp"

namespace weir {

Picos detail::own_time = kNever;

}  // namespace weir
