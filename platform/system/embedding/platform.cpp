#include "system/embedding/platform.hpp"

#include <fmt/format.h>

#include "bus/foreign_target.hpp"
#include "config/paths.hpp"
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
