// What a plugin needs to register a model: Component, Param, Counter, Registration, and the interface of every slot.
// The build adds to the installed copy each header of models/ that declares a kKind.
#pragma once

#include "base/registry.hpp"
#include "plugins/stamp.hpp"
