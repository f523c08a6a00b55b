// The part of Hart that runs only when it has a ProbeReader.

#include <algorithm>

#include "iss/hart.hpp"

namespace weir::iss {

void Hart::probe(ProbeReader& reader) {
  reader_ = &reader;
  rules_.probed_entries = &reader.entries();
}

// An access that has not been made yet stays in the log.
void Hart::hand_over_probes() {
  ProbeLog& log = state.probes;
  const Op* op = state.current;
  const bool is_in_access = op != nullptr && op->probe != nullptr && op->instruction.is_real();
  const size_t kept = is_in_access ? std::min(log.size(), ProbeLog::kAccessWords) : 0;
  const size_t done = log.size() - kept;
  if (done == 0) return;
  reader_->read({log.storage.data(), done});
  std::copy_n(log.storage.data() + done, kept, log.storage.data());
  log.cut_to(kept);
}

}  // namespace weir::iss
