// What reports and debuggers ask of an active side. Nothing here changes it.
#include <fmt/format.h>
#include <set>

#include "active/active_side.hpp"

namespace weir {
namespace {

const char* invocation_state_text(const Invocation& invocation, bool current) {
  switch (invocation.state) {
    case Invocation::State::dispatching:
      return "being dispatched, or waits for an earlier run";
    case Invocation::State::waits_for_lock:
      return "waits for a lock";
    case Invocation::State::waits_for_data:
      return "waits for its stream";
    case Invocation::State::waits_to_send:
      return "waits to send";
    default:
      return current ? "running" : "ready";
  }
}

}  // namespace

std::string ActiveSide::name_of(const Header& header) const {
  return header.handler < handler_names_.size() ? handler_names_[header.handler]
                                                : fmt::format("handler {}", header.handler);
}

std::string ActiveSide::name_of_reader(const Header& sender) const {
  const std::optional<std::uint8_t> id = streams_.recent_handler(sender);
  return id && *id < handler_names_.size() ? handler_names_[*id] : "a handler";
}

std::vector<const Invocation*> ActiveSide::invocations() const {
  std::vector<const Invocation*> all;
  for (const auto& invocation : invocations_) {
    if (invocation) all.push_back(invocation.get());
  }
  return all;
}

std::shared_ptr<const Trigger> ActiveSide::trigger_of(const Invocation& run) const {
  if (run.strand) return run.strand->trigger();
  if (run.trigger_number == 0) return nullptr;
  const std::span payload = buffers_[run.number].contents();
  return std::make_shared<Trigger>(Trigger{config().parent(),
                                           run.trigger_number,
                                           run.arrived,
                                           network().name_of(run.header.source),
                                           {payload.begin(), payload.end()}});
}

std::string ActiveSide::describe_buffers() const {
  std::string text;
  std::set<std::uint32_t> in_use;
  for (const Invocation* run : invocations()) {
    text += fmt::format("{} on cpu{}, from {}: {}\n", name_of(run->header), run->cpu,
                        network().name_of(run->header.source), invocation_state_text(*run, run == current(run->cpu)));
    const auto add_buffer = [&](std::uint32_t number, std::uint32_t address, const std::string& holds) {
      const DataBuffer& buffer = buffers_[number];
      text += fmt::format("  buffer {:<4} {:#010x}  {}: {} bytes, {} valid\n", number, address, holds, buffer.filled(),
                          buffer.valid_bytes(now()));
      in_use.insert(number);
    };
    add_buffer(run->number, WEIR_ARGS_BASE, "message");
    if (run->stream_length() == 0) continue;
    for (std::uint32_t block = run->released_blocks; block < run->released_blocks + run->team->window; ++block) {
      if (const auto number = atbs_[run->cpu]->translate(run->stream_slots(), block))
        add_buffer(*number, WEIR_STREAM_BASE + block * mtu(), fmt::format("stream from {}", block * mtu()));
    }
    text += fmt::format("  stream of {} bytes: {} sent, {} released\n", run->stream_length(), streams_.filled(*run),
                        std::min(run->stream_length(), run->released_blocks * mtu()));
  }
  for (const auto& [address, kept] : kept_.all()) {
    text +=
        fmt::format("kept: buffer {:<4} {:#010x}  {} bytes\n", kept.buffer, address, buffers_[kept.buffer].filled());
    in_use.insert(kept.buffer);
  }
  return fmt::format("{}: {} buffers of {} bytes; {} hold data, {} are kept for sending, {} are unreserved\n",
                     config().parent()->path(), buffer_count(), mtu(), in_use.size(), cpu_count(),
                     administrator_->unreserved()) +
         text;
}

void ActiveSide::describe_waits(std::vector<Finding>& findings) const {
  const Component* node = config().parent();
  for (const Invocation* run : invocations()) {
    const auto add = [&](const std::string& what) {
      findings.push_back({.who = node,
                          .what = fmt::format("{} on cpu{} waits {}", name_of(run->header), run->cpu, what),
                          .invocation = run == current(run->cpu) ? std::nullopt : std::optional(run->number)});
    };
    const std::uint32_t awaited = run->awaited_offset;
    const std::uint32_t slowest =
        std::ranges::min(run->team->members, {}, &Invocation::released_blocks)->released_blocks;
    if (run->state == Invocation::State::waits_to_send) {
      add("to send to " + network().name_of(run->send_header.destination));
    } else if (run->state == Invocation::State::waits_for_lock) {
      add(fmt::format("for the lock at {:#x}; did its holder return without weir_unlock(), or wait for another?",
                      run->awaited_semaphore.value_or(0)));
    } else if (run->state == Invocation::State::waits_for_data && awaited >= limit_of(*run)) {
      add(
          fmt::format("for offset {} of its stream, but has released only {} bytes and may hold {} buffers; is "
                      "weir_release() missing?",
                      awaited, slowest * mtu(), run->team->window));
    } else if (run->state == Invocation::State::waits_for_data) {
      add(fmt::format("for offset {} of its stream, but only {} of {} bytes were sent", awaited, streams_.filled(*run),
                      run->stream_length()));
    }
  }
  // Until nothing can happen, such a request may only have overtaken its invocation.
  for (const Streams::Stream::Ask& ask : streams_.early_or_late_asks()) {
    findings.push_back(
        {node, fmt::format("{} sends offsets {} to {} of a stream of {} that is not open; do they overlap what filled "
                           "it before the handler returned?",
                           network().name_of(ask.header.source), ask.granted, ask.end, name_of_reader(ask.header))});
  }
  for (const auto& [key, message] : open_messages_) {
    findings.push_back(
        {node, fmt::format("waits for the rest of a message that rule {} has matched", std::get<2>(key) + 1)});
  }
  for (const std::optional<Header>& header : waiting_) {
    if (!header) continue;
    const std::string holders = kept_.size() == 0 ? "" : fmt::format(", and of which {} are kept", kept_.size());
    findings.push_back(
        {node, fmt::format("{} from {} waits for {}", name_of(*header), network().name_of(header->source),
                           enabled_    ? "buffers, which other handlers hold" + holders
                           : starting_ ? "the start-up code to return"
                                       : "the firmware to enable dispatch")});
  }
}

}  // namespace weir
