#pragma once

#include "devices/channel_adapter/channel_adapter.hpp"
#include "system/computer/computer.hpp"

namespace weir {

// Makes it the way by which the computer's programs and ranks reach the network. Besides plain messages and stream
// credits, it takes packets of `more_kinds`.
void install_adapter(Computer& computer, ChannelAdapter& adapter, std::vector<std::uint8_t> more_kinds = {});

}  // namespace weir
