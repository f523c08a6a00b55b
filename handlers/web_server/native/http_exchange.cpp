#include "web_server/native/http_exchange.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "base/text.hpp"
#include "web_server/native/tcp_segment.hpp"

namespace weir {
namespace {

constexpr std::size_t kLongestHead = 8192;

std::string escaped_target(const std::string& path) {
  std::string target = "/";
  for (const unsigned char c : path) {
    const bool is_plain = std::isalnum(c) != 0 || std::string_view("/-._~").find(c) != std::string_view::npos;
    target += is_plain ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return target;
}

}  // namespace

HttpExchange::HttpExchange(const SiteEntry& file)
    : file_(file.data.get()),
      target_(escaped_target(file.path)),
      request_(fmt::format("GET {} HTTP/1.1\r\nHost: weir\r\n\r\n", target_)) {}

std::span<const std::uint8_t> HttpExchange::next_to_send(std::size_t most) {
  const std::span part(reinterpret_cast<const std::uint8_t*>(request_.data()) + sent_,
                       std::min(most, request_.size() - sent_));
  sent_ += part.size();
  return part;
}

std::size_t HttpExchange::take(std::span<const std::uint8_t> bytes) {
  for (; !in_body_ && !bytes.empty(); bytes = bytes.subspan(1)) {
    head_ += static_cast<char>(bytes.front());
    if (head_.size() > kLongestHead) fail("its head has no end");
    in_body_ = head_.ends_with("\r\n\r\n");
    if (in_body_) check_head();
  }
  if (!bytes.empty()) check_body(bytes);
  return bytes.size();
}

void HttpExchange::check_head() const {
  const std::vector<std::string> lines = split(head_, '\n');
  if (!head_.starts_with("HTTP/1.1 200 ")) fail(fmt::format("it starts with '{}'", head_.substr(0, head_.find('\r'))));
  const auto states_size = [&](const std::string& line) {
    constexpr std::string_view kName = "content-length:";
    return lower_case(line).starts_with(kName) && line.ends_with('\r') &&
           trim(line.substr(kName.size(), line.size() - kName.size() - 1)) == std::to_string(file_->size());
  };
  if (std::ranges::none_of(lines, states_size)) fail(fmt::format("its Content-Length is not {}", file_->size()));
}

void HttpExchange::check_body(std::span<const std::uint8_t> bytes) {
  if (bytes.size() > file_->size() - received_) fail("it is longer than the file");
  expected_.resize(bytes.size());
  file_->read(received_, expected_);
  if (!std::equal(bytes.begin(), bytes.end(), expected_.begin())) {
    const auto [got, wanted] = std::ranges::mismatch(bytes, expected_);
    fail(fmt::format("byte {} is {:#04x}, but the file has {:#04x}", received_ + (got - bytes.begin()), *got, *wanted));
  }
  received_ += bytes.size();
}

void HttpExchange::fail(const std::string& cause) const {
  throw ServerMistake(fmt::format("the response to GET {} is wrong: {}", target_, cause));
}

}  // namespace weir
