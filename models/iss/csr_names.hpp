#pragma once

#include <map>
#include <string>

namespace weir::iss {

// The standard names of the control and status registers that a hart can have, by number.
const std::map<unsigned, std::string>& csr_names();

}  // namespace weir::iss
