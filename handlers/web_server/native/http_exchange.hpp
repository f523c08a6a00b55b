#pragma once

#include "web_server/native/site.hpp"

namespace weir {

// One GET, and the check of its response against the file.
class HttpExchange {
 public:
  explicit HttpExchange(const SiteEntry& file);

  const std::string& target() const { return target_; }

  // Gives the next part of the request, of at most that many bytes.
  std::span<const std::uint8_t> next_to_send(std::size_t most);

  // Returns how many of these were of the body. Throws a ServerMistake if any is wrong.
  std::size_t take(std::span<const std::uint8_t> bytes);

  std::uint64_t received() const { return received_; }
  bool complete() const { return in_body_ && received_ == file_->size(); }

 private:
  void check_head() const;
  void check_body(std::span<const std::uint8_t> bytes);
  [[noreturn]] void fail(const std::string& cause) const;

  const ByteSource* file_;
  std::string target_;
  std::string request_;
  std::size_t sent_ = 0;
  std::string head_;
  bool in_body_ = false;
  std::uint64_t received_ = 0;
  std::vector<std::uint8_t> expected_;
};

}  // namespace weir
