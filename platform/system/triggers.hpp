#pragma once

#include "system/environment.hpp"

namespace weir {

// Adds a line for each packet that started a handler which the findings are about, and saves them as finding.pcap.
void report_triggers(Environment& environment, std::vector<Finding>& findings);

}  // namespace weir
