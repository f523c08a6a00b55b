#include "system/computer/linux/kernel_log.hpp"

#include <regex>

namespace weir {
namespace {

constexpr std::string_view kPanic = "Kernel panic - not syncing: ";

}  // namespace

std::optional<std::string> KernelLog::add(char character) {
  constexpr std::size_t kLongestLine = 1024;
  constexpr std::size_t kMostLines = 200;
  if (character != '\r' && character != '\n') unfinished_ += character;
  if (character != '\n' && unfinished_.size() < kLongestLine) return {};
  static const std::regex kTime(R"(^.*?\[ *\d+\.\d+\](\[ *[TC]\d+\])? )");
  lines_.push_back(std::regex_replace(unfinished_, kTime, "", std::regex_constants::format_first_only));
  if (lines_.size() > kMostLines) lines_.pop_front();
  return std::exchange(unfinished_, {});
}

std::vector<Finding> KernelLog::panic(const Component& node) const {
  const auto message =
      std::find_if(lines_.rbegin(), lines_.rend(), [](const auto& line) { return line.starts_with(kPanic); });
  if (message == lines_.rend()) return {};
  std::vector<Finding> findings{{&node, *message}};
  static const std::regex kTells(R"(^(Unable to handle|kernel BUG|Oops|epc : \w+\+| ?\[<))");
  for (const std::string& line : lines_) {
    if (std::regex_search(line, kTells)) findings.push_back({nullptr, line});
  }
  return findings;
}

std::optional<std::string> KernelLog::unpacking_failure() const {
  return lines_.back().starts_with("Initramfs unpacking failed") ? std::optional(lines_.back()) : std::nullopt;
}

bool KernelLog::has_stopped() const { return lines_.back().starts_with("---[ end " + std::string(kPanic)); }

}  // namespace weir
