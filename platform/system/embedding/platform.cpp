#include "system/embedding/platform.hpp"

#include <fmt/format.h>

#include "bus/foreign_target.hpp"
#include "config/paths.hpp"
#include "net/port_sockets.hpp"
#include "system/system.hpp"

namespace weir {
namespace {

class ExternalTarget final : public ForeignTarget {
 public:
  tlm::tlm_initiator_socket<> socket{"socket"};
  using ForeignTarget::interrupt_signal;

  ExternalTarget(const sc_module_name& name, const Config& config) : ForeignTarget(name, config, Transport::blocking) {
    socket.bind(static_cast<tlm::tlm_bw_transport_if<>&>(*this));
    connect(socket);
  }
};

const Registration<ExternalTarget> kExternalTarget{"external", "A socket for the program's sc_main to bind"};

ExternalTarget& external_target(const std::string& path) {
  auto* target = dynamic_cast<ExternalTarget*>(sc_core::sc_find_object(path.c_str()));
  if (target == nullptr) throw InputError(fmt::format("'{}' is not a device whose model is 'external'", path));
  return *target;
}

}  // namespace

Platform::Platform(const std::string& system, const Options& options, const std::filesystem::path& shipped) {
  if (!shipped.empty()) set_shipped_folder(shipped);
  system_ = std::make_unique<System>(read_system(system, options.set), System::Options{.output_folder = options.out});
}

Platform::~Platform() = default;

tlm::tlm_initiator_socket<>& Platform::socket(const std::string& device) { return external_target(device).socket; }

sc_core::sc_signal_inout_if<bool>& Platform::interrupt(const std::string& device) {
  return external_target(device).interrupt_signal();
}

std::array<Platform::LinkEnd, 2> Platform::open_link(const std::string& link) {
  std::size_t number = 0;
  const std::size_t links = system_->layout().edges().size();
  while (number < links && link != fmt::format("link{}", number)) ++number;
  if (number == links) throw InputError(fmt::format("the system has no link '{}'", link));
  if (sc_core::sc_find_object((link + "_first").c_str()) != nullptr) throw InputError(link + " is open already");
  const auto open = [&](Port* port, const char* suffix) -> LinkEnd {
    PortSockets& sockets = *port_sockets_.emplace_back(std::make_unique<PortSockets>((link + suffix).c_str(), *port));
    return {sockets.out, sockets.in};
  };
  const auto [first, second] = system_->fabric().ports_of(number);
  return {open(first, "_first"), open(second, "_second")};
}

int Platform::run() {
  OutputFolder& outputs = system_->environment().outputs();
  const RunRecord record = system_->run();
  write_result(record, outputs);
  outputs.commit();
  if (record.outcome.status != Status::ok) fmt::print(stderr, "{}", describe_outcome(record));
  return exit_code(record.outcome.status);
}

std::uint64_t Platform::counter(const std::string& name) const {
  try {
    return system_->simulation().counter(name);
  } catch (const std::logic_error& error) {
    throw InputError(error.what());
  }
}

}  // namespace weir
