#include "system/computer/linux/linux_guest.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "host_io/guest_memory.hpp"

namespace weir {

void LinuxGuest::start(Environment& environment, Processors& processors, LinuxHosts::Host& host, Mode mode) {
  environment_ = &environment;
  processors_ = &processors;
  host_ = &host;
  mode_ = mode;
  for (Core& core : processors.cores()) {
    core.services->open(environment, 0, false);
    core.services->serve_processes(std::bind_front(&LinuxGuest::serve, this, std::ref(*core.services)));
  }
  if (mode == Mode::idle) return;
  console();
  host.is_program = true;
  if (mode == Mode::script) host.stop_script = [this] { type_on_console(WEIR_STOP_SCRIPT); };
  environment.program_started();
  if (shows_uart()) node_.timeline().keep_in_order();
  if (mode != Mode::serial) return;
  node_.simulation().outside().at(Picos{0}, [&environment] { environment.console().become_serial_line(); });
}

// ---- The console, and the ends that a kernel can come to

// A host that seldom prints must not make the console hold back the lines of another.
ConsoleLines& LinuxGuest::console() {
  if (console_) return *console_;
  environment_->at_end([this] { console_->flush(); });
  return console_.emplace(environment_->console());
}

void LinuxGuest::print(char character) {
  if (shows_uart()) console_->print(STDOUT_FILENO, {&character, 1});
  const std::optional<std::string> line = log_.add(character);
  if (!line) return;
  node_.simulation().outside().post([this, line = *line] { all().log(*host_, line); });
  if (log_.has_stopped()) node_.simulation().end(Status::fault, "", log_.panic(node_));
  if (const auto words = log_.unpacking_failure())
    node_.simulation().fault({&node_, *words + ". The `initrd` is damaged, or too large for the host's `memory`"});
}

// A kernel that has panicked starts again at once, as its command line says. A run has only one boot.
void LinuxGuest::reset(const Cpu& cpu) {
  std::vector<Finding> panic = log_.panic(node_);
  panic.empty() ? power_off(0, cpu) : node_.simulation().end(Status::fault, "", std::move(panic));
}

void LinuxGuest::power_off(int code, const Cpu& /*cpu*/) {
  for (const Core& core : processors_->cores()) core.cpu->halt();
  on_power_off();
  node_.simulation().outside().post([this, code] {
    host_->is_off = true;
    if (host_->is_program && !shows_uart()) {
      environment_->suspect(node_.path() + " powered off before its script had ended, so what it had in /out is lost");
      return end_program(1);
    }
    end_program(code);
  });
}

// It stays up, for the other hosts.
void LinuxGuest::end_program(int code) {
  if (!std::exchange(host_->is_program, false)) return;
  console_->flush();
  all().end_program(*host_, code);
}

// ---- Services

std::optional<std::uint32_t> LinuxGuest::serve(GuestServices& services, const weir_service_call& call) {
  const auto bytes = [&] { return services.bytes_at(call.address, call.length); };
  switch (call.service) {
    case WEIR_SERVICE_EXIT:
      start_output({});
      end_program(static_cast<int>(call.value));
      return 0;
    case WEIR_SERVICE_PRINT:
      console().print(call.value == STDOUT_FILENO ? STDOUT_FILENO : STDERR_FILENO, bytes());
      return 0;
    case WEIR_SERVICE_INPUT:
      return next_input();
    case WEIR_SERVICE_FILE:
      start_output(bytes());
      return 0;
    case WEIR_SERVICE_FILE_DATA:
      if (environment_->guest_files().admit(call.length) && output_.is_open()) output_ << bytes();
      return 0;
    case WEIR_SERVICE_IMAGE_DATA:
      if (call.value > image_.size()) throw BadRequest("left a gap in a handler image");
      if (environment_->guest_files().admit(call.length)) image_.replace(call.value, std::string::npos, bytes());
      return 0;
    case WEIR_SERVICE_IMAGE:
      image_problem_ = problem_with_image(services.name_at(call.name), call.value);
      return 0;
    case WEIR_SERVICE_IMAGE_PROBLEM:
      return call.value < image_problem_.size() ? static_cast<std::uint8_t>(image_problem_[call.value]) : 0;
    case WEIR_SERVICE_WAITS:
      note_waits(bytes());
      return 0;
    default:
      return {};
  }
}

std::uint32_t LinuxGuest::next_input() {
  if (mode_ != Mode::commands) return WEIR_INPUT_ENDED;
  if (console_->has_input(STDOUT_FILENO, WEIR_INPUT_PATIENCE_MS)) return console_->read(STDOUT_FILENO);
  return console_->input_has_ended() ? WEIR_INPUT_ENDED : WEIR_INPUT_NOT_YET;
}

// With no name, it only ends the one before.
void LinuxGuest::start_output(const std::filesystem::path& name) {
  if (output_.is_open()) output_.close();
  if (!output_) throw InputError(fmt::format("cannot write to the output folder: {}", std::strerror(errno)));
  if (name.empty()) return;
  const auto leads_astray = [](const std::filesystem::path& part) {
    return part.empty() || part == "." || part == "..";
  };
  if (name.is_absolute() || std::ranges::any_of(name, leads_astray) || name.string().find('\0') != std::string::npos)
    throw BadRequest(fmt::format("'{}' cannot name an output file", name.string()));
  if (!environment_->guest_files().admit(iss::kPageBytes)) return;
  if (const auto place = all().add_output(*host_, name)) output_.open(*place, std::ios::binary);
}

// Debuggers want a file.
std::string LinuxGuest::problem_with_image(const std::string& name, std::uint32_t number) {
  const auto folder =
      environment_->guest_files().new_temporary_place(fmt::format("/tmp/{}.{}", node_.path(), ++images_));
  if (!on_image || !folder) throw BadRequest("described a handler image, but has no NIC");
  const std::filesystem::path file = *folder / std::filesystem::path(name).filename();
  create_directory(*folder);
  std::ofstream(file, std::ios::binary) << std::exchange(image_, {});
  try {
    on_image({file}, number);
    return "";
  } catch (const InputError& error) {
    // The process fails, and not the run.
    std::string message = error.what();
    if (const std::size_t at = message.find(file); at != std::string::npos)
      message.replace(at, file.native().size(), name);
    return message;
  }
}

void LinuxGuest::note_waits(std::string_view lines) {
  const bool may_get_input = (mode_ == Mode::commands || mode_ == Mode::serial) && !console_->input_has_ended();
  host_->waits = lines.empty() || may_get_input ? std::vector<std::string>() : split(lines, '\n');
  all().look_for_deadlock(*host_);
}

void LinuxGuest::describe_waits(std::vector<Finding>& findings) const {
  for (const std::string& line : host_->waits) {
    if (!line.empty()) findings.push_back({&node_, line});
  }
}

}  // namespace weir
