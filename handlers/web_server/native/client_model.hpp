#pragma once

#include "base/histogram.hpp"
#include "results/measurement.hpp"
#include "web_server/native/client_wires.hpp"
#include "web_server/native/http_exchange.hpp"
#include "web_server/native/request_plan.hpp"

namespace weir {

// Clients that each keep one connection, and ask for their next file as soon as they have the last. They fetch every
// hot file, warm up, and measure. Then they end the run, while the server is still fully busy.
class ClientModel {
 public:
  struct Load {
    std::uint32_t connections;
    std::uint64_t warmup_bytes;
    std::uint64_t measured_bytes;
  };

  // Of the measured region.
  struct Served {
    std::uint64_t bytes = 0;
    Histogram latency_ns;
  };

  ClientModel(Device& node, ClientWires& wires, Measurement& measurement, RequestPlan plan, Load load);

  void start();
  bool has_measured() const { return phase_ >= Phase::measuring; }
  const Served& served() const { return served_; }
  void describe_waits(std::vector<Finding>& findings) const;

 private:
  enum class Phase { connecting, priming, warming, measuring, done };

  class Client final : public TcpConnection::User {
   public:
    explicit Client(ClientModel& model) : model_(model), connection_(model.wires_.connect(*this)) {}

    void take(std::span<const std::uint8_t> bytes) override;
    void attend() override;
    std::optional<std::string> wait() const;

   private:
    ClientModel& model_;
    std::optional<HttpExchange> exchange_;
    Picos asked_at_{0};
    bool is_counted_ = false;
    ClientWires::Handle connection_;
  };

  void count_connection();
  const SiteEntry* next_file();
  void count_body(std::uint64_t bytes);
  void count_response(std::uint64_t bytes, Picos latency);
  void advance(std::uint64_t bytes);

  Device& node_;
  ClientWires& wires_;
  Measurement& measurement_;
  RequestPlan plan_;
  Load load_;
  std::deque<Client> clients_;
  Phase phase_ = Phase::connecting;
  std::size_t connected_ = 0;
  std::size_t hot_asked_ = 0;
  std::size_t hot_fetched_ = 0;
  std::uint64_t progress_ = 0;  // in this phase
  Served served_;
};

}  // namespace weir
