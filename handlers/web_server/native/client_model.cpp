#include "web_server/native/client_model.hpp"

#include <fmt/format.h>

namespace weir {
namespace {

// A server may cache a file only once it is asked for again.
constexpr std::size_t kPrimingPasses = 2;

}  // namespace

ClientModel::ClientModel(Device& node, ClientWires& wires, Measurement& measurement, RequestPlan plan, Load load)
    : node_(node), wires_(wires), measurement_(measurement), plan_(std::move(plan)), load_(load) {}

void ClientModel::start() {
  for (std::uint32_t i = 0; i < load_.connections; ++i) clients_.emplace_back(*this);
}

// No one asks until all are connected, so that a dead interface is a deadlock and not just a lower throughput.
void ClientModel::count_connection() {
  if (++connected_ < clients_.size()) return;
  phase_ = plan_.hot_files().empty() ? Phase::warming : Phase::priming;
  advance(0);
  for (Client& client : clients_) client.attend();
}

const SiteEntry* ClientModel::next_file() {
  if (phase_ == Phase::connecting) return nullptr;
  if (phase_ != Phase::priming) return &plan_.next();
  const auto& hot = plan_.hot_files();
  return hot_asked_ < kPrimingPasses * hot.size() ? hot[hot_asked_++ % hot.size()] : nullptr;
}

void ClientModel::count_body(std::uint64_t bytes) {
  if (phase_ == Phase::measuring) served_.bytes += bytes;
}

void ClientModel::count_response(std::uint64_t bytes, Picos latency) {
  // So that a site of tiny or empty files takes no longer to simulate than any other.
  constexpr std::uint64_t kLeastProgress = 8 << 10;
  if (phase_ == Phase::measuring) served_.latency_ns.add(latency / 1ns);
  if (phase_ != Phase::priming) {
    progress_ += kLeastProgress - std::min(bytes, kLeastProgress);
  } else if (++hot_fetched_ == kPrimingPasses * plan_.hot_files().size()) {
    phase_ = Phase::warming;
    progress_ = 0;
    for (Client& client : clients_) client.attend();
  }
}

void ClientModel::advance(std::uint64_t bytes) {
  progress_ += bytes;
  if (phase_ == Phase::warming && progress_ >= load_.warmup_bytes) {
    phase_ = Phase::measuring;
    progress_ = 0;
    measurement_.begin(&node_);
  } else if (phase_ == Phase::measuring && progress_ >= load_.measured_bytes) {
    phase_ = Phase::done;
    measurement_.end(&node_);
    node_.simulation().end(Status::ok);
  }
}

void ClientModel::describe_waits(std::vector<Finding>& findings) const {
  constexpr std::size_t kMostNamed = 8;
  std::size_t waiting = 0;
  for (const Client& client : clients_) {
    const std::optional<std::string> wait = client.wait();
    if (wait && ++waiting <= kMostNamed) findings.push_back({&node_, *wait});
  }
  if (waiting > kMostNamed) findings.push_back({&node_, fmt::format("{} more clients wait", waiting - kMostNamed)});
}

void ClientModel::Client::take(std::span<const std::uint8_t> bytes) {
  if (!exchange_) throw ServerMistake("bytes came that answer no request");
  const std::size_t body_bytes = exchange_->take(bytes);
  model_.count_body(body_bytes);
  if (exchange_->complete()) {
    const std::uint64_t size = exchange_->received();
    exchange_.reset();
    model_.count_response(size, now() - asked_at_);
  }
  model_.advance(body_bytes);
}

void ClientModel::Client::attend() {
  using State = TcpConnection::State;
  if (connection_->state() == State::opening) return;
  if (connection_->state() == State::refused) throw ServerMistake("the server refused a connection; try fewer");
  if (connection_->state() == State::reset || connection_->server_finished())
    throw ServerMistake("the server ended the connection" + (exchange_ ? " during GET " + exchange_->target() : ""));
  if (!std::exchange(is_counted_, true)) model_.count_connection();
  if (const SiteEntry* file = exchange_ ? nullptr : model_.next_file()) {
    exchange_.emplace(*file);
    asked_at_ = now();
  }
  if (exchange_) connection_->send(exchange_->next_to_send(connection_->sendable()));
}

std::optional<std::string> ClientModel::Client::wait() const {
  const std::string who = fmt::format("the client on port {}", connection_->client().port);
  if (connection_->state() == TcpConnection::State::opening) return who + " waits for an answer to its SYN";
  if (!exchange_) return std::nullopt;
  return fmt::format("{} waits for byte {} of {}", who, exchange_->received(), exchange_->target());
}

}  // namespace weir
