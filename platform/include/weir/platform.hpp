// weir::Platform: a whole system inside an sc_main of your own. Link with Weir::models.
#pragma once

#include "system/embedding/platform.hpp"
