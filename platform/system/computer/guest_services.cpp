#include "system/computer/guest_services.hpp"

#include <bit>
#include <cmath>
#include <fmt/format.h>
#include <unistd.h>

#include <weir/abi/memory_map.h>

#include "host_io/guest_memory.hpp"

namespace weir {
namespace {

constexpr std::uint32_t kNotFound = 0xffffffff;
constexpr std::uint32_t kLongestCause = 4096;
constexpr std::uint32_t kLongestCopy = 1 << 20;
// Each name takes the simulator's memory.
constexpr std::size_t kMostGuestNames = 65'536;

}  // namespace

GuestServices::GuestServices(const std::string& name, Cpu& cpu, const Ram& ram)
    : registers(name.c_str()), cpu_(cpu), ram_(ram) {
  registers.lead_to(cpu.simulation().outside());
  registers.on_write(WEIR_SERVICES_CALL, [this](std::uint32_t address, Access& access) {
    if (const std::optional<std::string> mistake = call(address, nullptr)) access.refuse(*mistake);
  });
  registers.on_read(WEIR_SERVICES_RESULT, [this](Access&) { return result_; });
  registers.on_read(WEIR_SERVICES_BOOT_RECORD, [this](Access&) { return boot_record_; });
  const auto print_to = [this](int stream) {
    return [this, stream](std::uint32_t c, Access&) { console().print(stream, std::string(1, static_cast<char>(c))); };
  };
  registers.on_write(WEIR_SERVICES_STDOUT, print_to(STDOUT_FILENO));
  registers.on_write(WEIR_SERVICES_STDERR, print_to(STDERR_FILENO));
}

void GuestServices::open(Environment& environment, std::uint32_t boot_record, bool prints) {
  environment_ = &environment;
  boot_record_ = boot_record;
  if (prints) console();
}

ConsoleLines& GuestServices::console() {
  if (console_) return *console_;
  environment_->at_end([this] { flush(); });
  return console_.emplace(environment_->console());
}

void GuestServices::flush() {
  if (console_) console_->flush();
}

void GuestServices::serve_processes(Server first) {
  copied_ = std::make_unique<std::string>();
  cpu_.on_semihosting([this, first = std::move(first)] {
    constexpr unsigned kA0 = 10, kA1 = 11;
    if (cpu_.reg(kA0) != WEIR_SEMIHOSTING_SERVICE) return false;
    if (const std::optional<std::string> mistake = call(cpu_.reg(kA1), first))
      cpu_.simulation().fault({&cpu_, *mistake, cpu_.pc()});
    cpu_.set_reg(kA0, result_);
    return true;
  });
}

std::string_view GuestServices::bytes_at(std::uint64_t address, std::uint32_t length) {
  if (length == 0) return {};
  if (copied_ && cpu_.translates()) {
    copied_->resize(std::min(length, kLongestCopy));
    if (length > kLongestCopy || !cpu_.read_memory(address, {reinterpret_cast<std::uint8_t*>(copied_->data()), length}))
      throw BadRequest(fmt::format("passed the simulator {} bytes at {:#x}, which it cannot read", length, address));
    return *copied_;
  }
  if (address < WEIR_RAM_BASE || !ram_.contains(address - WEIR_RAM_BASE, length)) {
    throw BadRequest(fmt::format("passed the simulator {} bytes at {:#x}, which are not in memory", length, address));
  }
  return {reinterpret_cast<const char*>(ram_.peek(address - WEIR_RAM_BASE, length).data()), length};
}

std::string GuestServices::name_at(std::uint32_t address) {
  constexpr std::size_t kLongestName = 255;
  std::string name;
  for (char c = 0; (c = bytes_at(address + name.size(), 1)[0]) != '\0'; name += c) {
    if (name.size() == kLongestName) throw BadRequest(fmt::format("passed a name longer than {} bytes", kLongestName));
  }
  return name;
}

std::optional<std::string> GuestServices::call(std::uint64_t address, const Server& first) {
  try {
    weir_service_call request{};
    std::memcpy(&request, bytes_at(address, sizeof request).data(), sizeof request);
    const std::optional<std::uint32_t> answer = first ? first(request) : std::nullopt;
    result_ = answer ? *answer : serve(request);
  } catch (const BadRequest& mistake) {
    return mistake.what();
  } catch (const InputError&) {
    environment_->simulation().abandon(std::current_exception());
  }
  return {};
}

std::uint32_t GuestServices::serve(const weir_service_call& call) {
  Environment& environment = *environment_;
  const auto add_metric = [&](Measurement::Number amount) {
    const std::string name = name_at(call.name);
    if (!environment.measurement().add(name, amount))
      throw BadRequest(fmt::format("'{}' cannot name a guest's metric", name));
    if (environment.measurement().guest_metrics().size() > kMostGuestNames)
      throw BadRequest(fmt::format("went past the limit of {} metrics", kMostGuestNames));
  };
  switch (call.service) {
    case WEIR_SERVICE_EXIT:
      flush();
      cpu_.halt();
      environment.program_exited(*cpu_.config().parent(), static_cast<int>(call.value), &cpu_);
      return 0;
    case WEIR_SERVICE_TRAP: {
      // The call has room for only the low halves of an RV64 core's addresses.
      const iss::Trap& last = cpu_.hart().last_trap();
      const iss::Trap told{.code = static_cast<std::uint32_t>(call.value), .pc = call.address, .value = call.length};
      cpu_.report_trap(last.code == told.code && static_cast<std::uint32_t>(last.pc) == told.pc ? last : told);
      return 0;
    }
    case WEIR_SERVICE_ABORT:
      environment.simulation().end(Status::failed,
                                   fmt::format("a handler exited with code {}", static_cast<int>(call.value)),
                                   {{&cpu_, "gave up", call.address}});
      return 0;
    case WEIR_SERVICE_REFUSE:
      flush();
      throw InputError(std::string(bytes_at(call.address, std::min(call.length, kLongestCause))));
    case WEIR_SERVICE_BEGIN:
      environment.measurement().begin(&cpu_);
      return 0;
    case WEIR_SERVICE_END:
      if (!environment.measurement().end(&cpu_)) throw BadRequest("ended a measured region that had not begun");
      return 0;
    case WEIR_SERVICE_METRIC:
      add_metric(static_cast<std::int64_t>(call.value));
      return 0;
    case WEIR_SERVICE_METRIC_REAL:
      if (!std::isfinite(std::bit_cast<double>(call.value)))
        throw BadRequest("reported a metric that is not a finite number");
      add_metric(std::bit_cast<double>(call.value));
      return 0;
    case WEIR_SERVICE_OUTPUT: {
      const std::string name = name_at(call.name);
      if (const auto problem = OutputFolder::problem_with(name)) throw BadRequest(*problem);
      const std::string_view bytes = bytes_at(call.address, call.length);
      if (environment.guest_files().admit(bytes.size())) environment.outputs().append(name, bytes);
      return 0;
    }
    case WEIR_SERVICE_FIND_NODE: {
      const std::optional<NodeId> node = environment.find_node(name_at(call.name));
      return node ? *node : kNotFound;
    }
    case WEIR_SERVICE_NEXT_HOP: {
      const bool in_range = call.address <= UINT16_MAX && call.length <= UINT16_MAX;
      const std::optional<NodeId> node = in_range ? environment.next_hop(call.address, call.length) : std::nullopt;
      return node ? *node : kNotFound;
    }
    case WEIR_SERVICE_NEIGHBOUR: {
      const std::vector<Environment::Neighbour> switches = environment.switches_beside(call.address);
      if (call.value >= switches.size()) return kNotFound;
      return switches[call.value].node | (switches[call.value].is_active ? WEIR_NEIGHBOUR_IS_ACTIVE : 0);
    }
    default:
      throw BadRequest(fmt::format("asked the simulator for the unknown service {}", call.service));
  }
}

}  // namespace weir
