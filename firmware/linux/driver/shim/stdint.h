// For the headers in <weir/abi>. The kernel has these types under another name.
#pragma once

#include <linux/types.h>
