#pragma once

#include <cstddef>

namespace weir {

// Has about that much of what is allocated from now on put in huge pages, where the host can. With thousands of nodes
// taking turns, a tenth of the time otherwise goes to misses in the host's TLB. It commits next to nothing itself.
void prepare_huge_heap(std::size_t bytes);

}  // namespace weir
