#pragma once

#include "devices/seastar/direction.hpp"

namespace weir::seastar {

// A core's reads across HyperTransport. Each blocks its instruction, which starts again when the answer is here. A
// misaligned load is several reads, so the answers are kept until the instruction has had them all.
class RemoteReads {
 public:
  std::function<void()> wake = [] {};

  explicit RemoteReads(Direction& direction) : direction_(direction) {}

  // Null if the core must wait.
  const std::vector<std::uint8_t>* read(std::uint32_t offset, std::uint32_t length, Picos time) {
    if (served_at_ != kNever && served_at_ != now()) forget();
    const auto found = std::ranges::find_if(
        answers_, [&](const Answer& answer) { return answer.offset == offset && answer.length == length; });
    served_at_ = found != answers_.end() && found->is_whole ? now() : kNever;
    if (served_at_ != kNever) return &found->bytes;
    if (found == answers_.end()) ask(offset, length, time);
    return nullptr;
  }

  // After a write, which an answer that was asked for earlier would not show.
  void forget() {
    forgotten_ += answers_.size();
    answers_.clear();
  }

 private:
  struct Answer {
    std::uint32_t offset;
    std::uint32_t length;
    std::vector<std::uint8_t> bytes = {};
    bool is_whole = false;
  };

  void ask(std::uint32_t offset, std::uint32_t length, Picos time) {
    answers_.push_back({offset, length});
    direction_.read(offset, length, time, [this, number = forgotten_ + answers_.size() - 1](auto part) {
      if (number < forgotten_) return;
      Answer& answer = answers_[number - forgotten_];
      answer.bytes.insert(answer.bytes.end(), part.begin(), part.end());
      answer.is_whole = answer.bytes.size() == answer.length;
      if (answer.is_whole) wake();
    });
  }

  Direction& direction_;
  std::vector<Answer> answers_;
  std::uint64_t forgotten_ = 0;
  Picos served_at_ = kNever;
};

}  // namespace weir::seastar
