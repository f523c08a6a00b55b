#include "system/nodes/outside/early_clients.hpp"

#include "kernel/device.hpp"

namespace weir {
namespace {

constexpr Picos kBetweenQuestions = 50ms;

}  // namespace

void EarlyClients::ask(const IpFlow& flow, FrameBytes frame) {
  questions_.try_emplace(flow, Question{{frame.begin(), frame.end()}, now() + kBetweenQuestions, now() + patience_});
}

bool EarlyClients::finds(std::uint32_t guest, FrameBytes request) {
  if (patience_ == Picos{0} || awaited_no_more_.contains({guest})) return true;
  ask(search_for(guest), request);
  send_(request);
  return false;
}

void EarlyClients::note_arp_from(std::uint32_t guest) {
  if (questions_.erase(search_for(guest)) != 0) awaited_no_more_.insert({guest});
}

void EarlyClients::note_sent(const Ipv4Frame& frame) {
  if (patience_ != Picos{0} && frame.opens_connection() && !awaited_no_more_.contains(frame.to))
    ask({frame.from, frame.to}, frame.bytes);
}

bool EarlyClients::hides(const Ipv4Frame& frame) {
  const auto question = questions_.find({frame.to, frame.from});
  if (frame.tcp_flags == 0 || question == questions_.end()) return false;
  if ((frame.tcp_flags & Ipv4Frame::reset) != 0) return true;
  questions_.erase(question);
  awaited_no_more_.insert(frame.from);
  return false;
}

// The answer to the last one is not hidden.
void EarlyClients::repeat_due() {
  for (auto entry = questions_.begin(); entry != questions_.end();) {
    auto& [flow, question] = *entry;
    const bool is_due = question.due <= now();
    const bool is_last = is_due && question.last_chance <= now();
    if (is_due) send_(question.frame);
    if (is_due) question.due = now() + kBetweenQuestions;
    if (is_last) awaited_no_more_.insert(flow.second);
    entry = is_last ? questions_.erase(entry) : std::next(entry);
  }
}

Picos EarlyClients::next_due() const {
  Picos next = kNever;
  for (const auto& [flow, question] : questions_) next = std::min(next, question.due);
  return next;
}

}  // namespace weir
