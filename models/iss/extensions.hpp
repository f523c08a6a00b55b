#pragma once

#include <array>
#include <string_view>

#include "iss/isa.hpp"

namespace weir::iss {

struct Extension {
  std::string_view name;
  uint32_t features;
  bool is_shorthand = false;  // for several others
};

// What an ISA string may name, in the order in which one is written.
inline constexpr auto kExtensions = std::to_array<Extension>({
    {"i", kI},
    {"m", kM},
    {"a", kA},
    {"f", kF},
    {"d", kF | kD},
    {"c", kC},
    {"g", kM | kA | kF | kD, true},
    {"b", kZba | kZbb | kZbbOrZbkb | kZbs, true},
    {"zicsr", kI},
    {"zifencei", kI},
    {"zicntr", kI},
    {"zicbop", kI},
    {"zicond", kZicond},
    {"zawrs", kZawrs},
    {"zcb", kC | kZcb},
    {"zba", kZba},
    {"zbb", kZbbOrZbkb | kZbb},
    {"zbc", kZbkc | kZbc},
    {"zbkb", kZbbOrZbkb | kZbkb},
    {"zbkc", kZbkc},
    {"zbkx", kZbkx},
    {"zbs", kZbs},
    {"zkn", kZbbOrZbkb | kZbkb | kZbkc | kZbkx | kZkndOrZkne | kZknd | kZkne | kZknh, true},
    {"zknd", kZkndOrZkne | kZknd},
    {"zkne", kZkndOrZkne | kZkne},
    {"zknh", kZknh},
});

}  // namespace weir::iss
