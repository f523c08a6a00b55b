#pragma once

#include <array>
#include <string_view>

#include "iss/isa.hpp"

namespace weir::iss {

struct Extension {
  std::string_view name;
  uint32_t features;
};

// What an ISA string may name, in the order in which one is written.
inline constexpr auto kExtensions = std::to_array<Extension>({{"i", kI},
                                                              {"m", kM},
                                                              {"a", kA},
                                                              {"f", kF},
                                                              {"d", kF | kD},
                                                              {"c", kC},
                                                              {"g", kM | kA | kF | kD},
                                                              {"zicsr", kI},
                                                              {"zifencei", kI},
                                                              {"zicntr", kI},
                                                              {"zicbop", kI},
                                                              {"zawrs", kZawrs},
                                                              {"zba", kZba},
                                                              {"zbb", kZbb}});

}  // namespace weir::iss
