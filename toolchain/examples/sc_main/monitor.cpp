// An sc_main that stands a module of its own in a link, and counts the packets that a disk sends.
#include <iostream>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <weir/platform.hpp>

class Monitor : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<Monitor> in{"in"};
  tlm_utils::simple_initiator_socket<Monitor> out{"out"};
  unsigned packets = 0;

  explicit Monitor(const sc_core::sc_module_name& name) : sc_module(name) {
    in.register_nb_transport_fw(this, &Monitor::pass_on);
  }

 private:
  tlm::tlm_sync_enum pass_on(tlm::tlm_generic_payload& write, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    if (write.get_address() == 0) ++packets;  // Any other is a credit.
    return out->nb_transport_fw(write, phase, delay);
  }
};

// The argument is an output folder.
int sc_main(int argc, char* argv[]) try {
  weir::Platform platform("active_switch/grep", {.out = argc > 1 ? argv[1] : "out"});
  const auto [disk, other] = platform.open_link("link1");
  Monitor monitor("monitor");
  disk.out.bind(monitor.in);
  monitor.out.bind(other.in);
  other.out.bind(disk.in);

  const int code = platform.run();
  std::cout << monitor.packets << " packets\n";
  return code;
} catch (const weir::InputError& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
