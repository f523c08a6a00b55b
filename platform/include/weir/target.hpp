// Registers an ordinary SystemC module with a TLM-2.0 target socket, so that configuration can put it on a node's bus:
//
//   const weir::BlockingTarget<Crc, &Crc::socket, &Crc::irq> kCrc{"crc", "Sums what is written to it"};
//
// The socket may be of any kind and width. The interrupt, an sc_out<bool> that is active when high, may be left out.
// The module is built from its name, or from its name and a weir::Component& that can own its Params and Counters.
#pragma once

#include "bus/target_of.hpp"
#include "plugins/stamp.hpp"
