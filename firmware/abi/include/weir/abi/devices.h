// Addresses that are kept for a node's `devices`, on every kind of node. Handlers may touch them.
#pragma once

#define WEIR_DEVICES_BASE 0x08000000
#define WEIR_DEVICES_END 0x10000000
