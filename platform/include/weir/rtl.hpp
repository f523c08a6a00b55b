// What the code that weir_add_rtl_model() generates includes. Nothing here is for use by hand.
#pragma once

#include "plugins/stamp.hpp"
#include "rtl/design.hpp"
