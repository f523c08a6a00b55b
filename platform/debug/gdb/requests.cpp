#include "debug/gdb/requests.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "debug/gdb/connection.hpp"
#include "debug/gdb/encoding.hpp"
#include "debug/gdb/monitor.hpp"
#include "debug/gdb/registers.hpp"

namespace weir::gdb {

Requests::Requests(Inferiors& inferiors, const Environment& environment, SymbolFiles& files)
    : inferiors_(inferiors), environment_(environment), files_(files), current_(&inferiors.front().threads.front()) {
  inferiors.front().is_attached = true;
}

Requests::Answer Requests::answer(std::string_view packet) {
  try {
    return dispatch(packet);
  } catch (const Refusal&) {
    return {"E01"};
  }
}

// An empty reply says that a request is not supported.
Requests::Answer Requests::dispatch(std::string_view packet) {
  if (packet.empty()) return {""};
  std::string_view arguments = packet.substr(1);
  const std::size_t register_digits = current_->cpu().isa().xlen() / 4;
  switch (packet.front()) {
    case '?':
      has_settled_ = true;
      return {last_stop_.empty() ? report({current_}) : last_stop_};
    case '!':
      is_extended_ = true;
      return {"OK"};
    case 'H':
      if (arguments.starts_with('g')) current_ = &thread_named(arguments.substr(1));
      return {"OK"};
    case 'T':
      return {threads_named(arguments).empty() ? "E01" : "OK"};
    case 'g': {
      std::string values;
      for (unsigned number = 0; number < kGeneralRegisters; ++number) values += read_register(*current_, number);
      return {values};
    }
    case 'G':
      if (arguments.size() != kGeneralRegisters * register_digits) throw Refusal();
      for (unsigned number = 0; number < kGeneralRegisters; ++number)
        write_register(*current_, number, arguments.substr(number * register_digits, register_digits));
      return {"OK"};
    case 'p':
      return {read_register(*current_, parse_number(arguments))};
    case 'P': {
      const std::uint64_t number = parse_number(take_field(arguments, '='));
      write_register(*current_, number, arguments);
      return {"OK"};
    }
    case 'm':
      return {read_memory(arguments)};
    case 'M':
      write_memory(arguments);
      return {"OK"};
    case 'Z':
    case 'z':
      return {change_trigger(packet.front() == 'Z', arguments)};
    case 'c':
    case 's':
      if (!arguments.empty()) current_->move_pc(parse_number(arguments));
      return resume(fmt::format("{}:{};c", packet.front(), thread_id(*current_)));
    case 'D':
      return detach(arguments.substr(arguments.empty() ? 0 : 1));
    case 'k':
      return {std::nullopt, Effect::kill};
    default:
      return dispatch_named(packet);
  }
}

Requests::Answer Requests::dispatch_named(std::string_view packet) {
  const std::string_view name = packet.substr(0, packet.find_first_of(":;,"));
  const std::string_view arguments = packet.substr(std::min(packet.size(), name.size() + 1));
  if (name == "vCont?") return {"vCont;c;C;s;S"};
  if (name == "vCont") return resume(arguments);
  if (name == "vAttach") return {attach(arguments)};
  if (name == "vKill") return {detach(arguments).reply, Effect::kill};
  if (name != "qRcmd") return {query(name, arguments)};
  const std::vector<std::uint8_t> command = parse_bytes(arguments);
  return {"OK", Effect::none,
          run_monitor_command(std::string(command.begin(), command.end()), environment_, *current_)};
}

std::string Requests::query(std::string_view name, std::string_view arguments) {
  if (name == "qSupported") {
    is_multiprocess_ = arguments.find("multiprocess+") != std::string_view::npos;
    return fmt::format("PacketSize={:x};QStartNoAckMode+;qXfer:features:read+;qXfer:threads:read+;vContSupported+{}{}",
                       Connection::kLargestPacket, is_multiprocess_ ? ";multiprocess+" : "",
                       std::ranges::any_of(inferiors_, &Inferior::may_get_libraries) ? ";qXfer:libraries:read+" : "");
  }
  if (name == "QStartNoAckMode") return "OK";
  if (name == "qAttached") return "1";  // So that quitting GDB lets the run finish.
  if (name == "qC") return "QC" + thread_id(*current_);
  if (name == "qXfer") return transfer(arguments);
  if (name == "qSymbol") return check_symbols(arguments);
  if (name == "qGetTLSAddr") {
    constexpr unsigned kThreadPointer = 4;
    const std::vector<Thread*> threads = threads_named(take_field(arguments, ','));
    if (threads.empty()) return "E01";
    return fmt::format("{:x}", threads.front()->cpu().reg(kThreadPointer) + parse_number(take_field(arguments, ',')));
  }
  if (name != "qOffsets") return "";
  return fmt::format("Text={0:x};Data={0:x};Bss={0:x}", std::uint64_t(current_->inferior().images.front().bias));
}

// ---- Threads

std::vector<Thread*> Requests::attached_threads() const {
  std::vector<Thread*> threads;
  for (Inferior& inferior : inferiors_) {
    if (!inferior.is_attached) continue;
    for (Thread& thread : inferior.threads) threads.push_back(&thread);
  }
  return threads;
}

std::string Requests::thread_id(const Thread& thread) const {
  return is_multiprocess_ ? fmt::format("p{:x}.{:x}", thread.inferior().id, thread.id())
                          : fmt::format("{:x}", thread.id());
}

// In either part of an ID, 0 and -1 stand for any.
std::vector<Thread*> Requests::threads_named(std::string_view id) const {
  const auto parse = [](std::string_view part) { return part.empty() || part == "-1" ? 0 : parse_number(part); };
  const std::uint64_t inferior = id.starts_with('p') ? parse(take_field(id, '.').substr(1)) : 0;
  const std::uint64_t number = parse(id);
  std::vector<Thread*> threads = attached_threads();
  std::erase_if(threads, [&](const Thread* thread) {
    return (inferior != 0 && thread->inferior().id != inferior) || (number != 0 && thread->id() != number);
  });
  return threads;
}

Thread& Requests::thread_named(std::string_view id) const {
  const std::vector<Thread*> threads = threads_named(id);
  if (threads.empty()) throw Refusal();
  return std::ranges::count(threads, current_) != 0 ? *current_ : *threads.front();
}

std::string Requests::thread_list() const {
  std::string list = "<threads>";
  for (const Thread* thread : attached_threads()) {
    list += fmt::format(R"(<thread id="{}" name="{}">{}</thread>)", thread_id(*thread), thread->cpu().path(),
                        describe_state(thread->cpu()));
  }
  return list + "</threads>";
}

std::string Requests::transfer(std::string_view arguments) {
  const std::string_view object = take_field(arguments, ':');
  if ((object != "features" && object != "threads" && object != "libraries") || take_field(arguments, ':') != "read")
    return "";
  take_field(arguments, ':');
  const std::uint64_t offset = parse_number(take_field(arguments, ','));
  const std::uint64_t length = parse_number(arguments);
  if (offset == 0) {
    document_ = object == "threads"     ? thread_list()
                : object == "libraries" ? library_list(current_->inferior(), files_)
                                        : target_description(current_->cpu());
  }
  if (offset > document_.size()) throw Refusal();
  has_read_description_ = true;
  return (length < document_.size() - offset ? "m" : "l") + document_.substr(offset, length);
}

// GDB offers to look symbols up, which shows whether it has been given the right file.
std::string Requests::check_symbols(std::string_view arguments) {
  constexpr std::string_view kInEveryImage = "weir_image_stamp";
  const auto& [image, bias] = current_->inferior().images.front();
  const std::optional<std::uint64_t> expected = image->symbol(kInEveryImage);
  if (arguments == ":" && expected) return "qSymbol:" + to_hex(kInEveryImage);
  const std::string_view found = take_field(arguments, ':');
  if (expected && !found.empty() && parse_number(found) != *expected + bias) {
    warning_ =
        fmt::format("weir: GDB's main file is not {}, so its symbols are wrong; use the command that weir printed\n",
                    image->path().string());
  }
  return "OK";
}

// ---- Memory

std::string Requests::read_memory(std::string_view arguments) const {
  Cpu& cpu = current_->cpu();
  const iss::Address address = cpu.isa().wrap(parse_number(take_field(arguments, ',')));
  std::vector<std::uint8_t> bytes(std::min(parse_number(arguments), Connection::kLargestPacket / 2));
  std::size_t count = 0;
  while (count < bytes.size() && cpu.read_memory(address + count, {&bytes[count], 1})) ++count;
  if (count == 0) throw Refusal();
  return to_hex(std::span(bytes).first(count));
}

void Requests::write_memory(std::string_view arguments) {
  Cpu& cpu = current_->cpu();
  const iss::Address address = cpu.isa().wrap(parse_number(take_field(arguments, ',')));
  const std::uint64_t length = parse_number(take_field(arguments, ':'));
  const std::vector<std::uint8_t> bytes = parse_bytes(arguments);
  std::vector<std::uint8_t> old(bytes.size());
  if (bytes.size() != length || !cpu.read_memory(address, old)) throw Refusal();
  if (bytes == old) return;
  if (!cpu.write_memory(address, bytes)) throw Refusal();
  for (const Thread& thread : current_->inferior().threads) thread.cpu().hart().reread_code();
}

std::string Requests::change_trigger(bool insert, std::string_view arguments) {
  const std::uint64_t kind = parse_number(take_field(arguments, ','));
  if (kind > static_cast<unsigned>(Trigger::Kind::access)) return "";
  Trigger trigger{current_->cpu().isa().wrap(parse_number(take_field(arguments, ','))),
                  static_cast<Trigger::Kind>(kind), parse_number(take_field(arguments, ';'))};
  if (trigger.kind < Trigger::Kind::write) trigger.bytes = 0;  // GDB's guess changes once the code has been loaded.
  Triggers& triggers = current_->inferior().triggers;
  insert ? triggers.insert(trigger) : triggers.erase(trigger);
  return "OK";
}

// ---- Running

// A thread takes the first action that names it. A core has no signals, so any that comes with one is dropped.
Requests::Answer Requests::resume(std::string_view actions) {
  std::map<const Thread*, Thread::Order> orders;
  while (!actions.empty()) {
    std::string_view id = take_field(actions, ';');
    const std::string_view action = take_field(id, ':');
    if (action.find_first_of("cCsS") != 0) throw Refusal();
    const bool steps = action.find_first_of("sS") == 0;
    for (const Thread* thread : threads_named(id))
      orders.emplace(thread, steps ? Thread::Order::step : Thread::Order::run);
  }
  if (orders.empty()) throw Refusal();
  for (Thread* thread : attached_threads())
    thread->resume(orders.contains(thread) ? orders[thread] : Thread::Order::unseen);
  has_settled_ = true;
  return {std::nullopt, Effect::resume, std::exchange(warning_, "")};
}

std::string Requests::report(const Stop& stop) {
  current_ = stop.thread;
  for (Inferior& inferior : inferiors_) {
    inferior.triggers_at_stop = inferior.triggers;
    for (const Thread& thread : inferior.threads) thread.cpu().fall_back();
  }
  last_stop_ =
      fmt::format("T{:02x}thread:{};{}", static_cast<unsigned>(stop.signal), thread_id(*current_), stop.detail);
  return last_stop_;
}

std::string Requests::report_exit(Inferior& inferior, int code) {
  inferior.is_attached = false;
  return fmt::format("W{:02x}{}", code, is_multiprocess_ ? fmt::format(";process:{:x}", inferior.id) : "");
}

std::string Requests::attach(std::string_view id) {
  const std::uint64_t index = parse_number(id) - 1;
  if (index >= inferiors_.size() || inferiors_[index].is_attached) throw Refusal();
  inferiors_[index].is_attached = true;
  return report({&inferiors_[index].threads.front()});
}

Requests::Answer Requests::detach(std::string_view id) {
  for (Thread* thread : threads_named(fmt::format("p{}", id))) {
    thread->resume(Thread::Order::unseen);
    thread->inferior().is_attached = false;
  }
  return {"OK", attached_threads().empty() ? Effect::detach : Effect::none};
}

}  // namespace weir::gdb
