#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <systemc>
#include <tlm>
#include <vector>

#include "base/error.hpp"

// The CMake package says where its prefix is. Without that, shipped files are looked for as the weir program does.
#ifndef WEIR_SHIPPED_FOLDER
#define WEIR_SHIPPED_FOLDER ""
#endif

namespace weir {

class PortSockets;
class System;

// A system that lives among the caller's own SystemC modules. A process can have one. Anything wrong with its
// configuration, or with a name given here, is an InputError.
class Platform {
 public:
  struct Options {
    std::vector<std::string> set = {};              // KEY=VALUE, as for --set
    std::optional<std::filesystem::path> out = {};  // as for --out
  };

  // `system` is a file, or the name of a shipped system.
  Platform(const std::string& system, const Options& options,
           const std::filesystem::path& shipped = WEIR_SHIPPED_FOLDER);

  Platform(const Platform&) = delete;
  Platform& operator=(const Platform&) = delete;
  ~Platform();

  // Of a device whose model is `external`, such as "host0.console". Bind the socket before the run.
  tlm::tlm_initiator_socket<>& socket(const std::string& device);
  sc_core::sc_signal_inout_if<bool>& interrupt(const std::string& device);

  // What one end of a link sends, and what it gets.
  struct LinkEnd {
    tlm::tlm_initiator_socket<>& out;
    tlm::tlm_target_socket<>& in;
  };
  // Cuts a link, such as "link0", and gives its two ends. Before the run, bind the `out` of each to the `in` of the
  // other, or to a module of yours that passes each call on at once.
  std::array<LinkEnd, 2> open_link(const std::string& link);

  // Takes the place of sc_start(). Returns what `weir run` would exit with, and says on stderr what went wrong.
  int run();

  // By its name in result.json.
  std::uint64_t counter(const std::string& name) const;

 private:
  std::unique_ptr<System> system_;
  std::vector<std::unique_ptr<PortSockets>> port_sockets_;
};

}  // namespace weir
