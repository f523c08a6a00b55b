// What a plugin needs to register a model: Component, Param, Counter, Registration, and the interface of every slot.
#pragma once

#include "active/administrator.hpp"
#include "active/atb.hpp"
#include "active/dispatch_unit.hpp"
#include "base/registry.hpp"
#include "net/arbiter.hpp"
#include "net/crossbar.hpp"
#include "net/link.hpp"
#include "plugins/stamp.hpp"
#include "storage/disk.hpp"
#include "timing/branch_predictor.hpp"
#include "timing/cache.hpp"
#include "timing/memory_model.hpp"
#include "timing/pipeline.hpp"
#include "timing/replacement.hpp"
#include "timing/tlb.hpp"
#include "tlm/foreign_target.hpp"
