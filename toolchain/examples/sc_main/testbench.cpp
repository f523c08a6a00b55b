// An sc_main that binds a module of its own to the bus of a Weir host.
#include <iostream>
#include <tlm_utils/simple_target_socket.h>

#include <weir/platform.hpp>

// Shows each byte that is written to it, which takes a microsecond.
class Display : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<Display> socket{"socket"};
  std::string text;

  explicit Display(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_b_transport(this, &Display::transport);
  }

 private:
  void transport(tlm::tlm_generic_payload& access, sc_core::sc_time& delay) {
    if (!access.is_write()) return access.set_response_status(tlm::TLM_COMMAND_ERROR_RESPONSE);
    text += static_cast<char>(*access.get_data_ptr());
    delay += sc_core::sc_time(1, sc_core::SC_US);
    access.set_response_status(tlm::TLM_OK_RESPONSE);
  }
};

// Arguments are KEY=VALUE settings.
int sc_main(int argc, char* argv[]) try {
  weir::Platform platform("system.yaml", {.set = {argv + 1, argv + argc}});
  Display display("display");
  platform.socket("host0.display").bind(display.socket);

  const int code = platform.run();
  std::cout << display.text << ", in " << platform.counter("host0.display.access_ps") << " ps\n";
  return code;
} catch (const weir::InputError& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
