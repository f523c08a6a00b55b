#include <fmt/format.h>

#include "devices/bridge/disk_engine.hpp"
#include "results/live_input.hpp"
#include "system/environment.hpp"
#include "system/node.hpp"
#include "web_server/native/client_model.hpp"
#include "web_server/native/socket_bridge.hpp"

namespace weir {
namespace {

class ClientsNode final : public Node, public LiveInput {
 public:
  using Node::Node;

  bool is_live() const override { return !listen_->empty() && *listen_ != "off"; }

  void load(Environment& environment) override {
    timeline().keep_in_order();
    measurement_ = &environment.measurement();
    wires_.emplace(*this);
    is_live() ? load_bridge() : load_model();
    environment.program_started();  // so that a server which stops answering is a deadlock
    environment.at_end([this] { add_metrics(); });
  }

  void describe_waits(std::vector<Finding>& findings) const override {
    if (model_) model_->describe_waits(findings);
  }

 private:
  std::size_t most_connections() const { return *interface_limit_ * wires_->count(); }

  SiteOwner* find_site() const {
    const std::vector<Component*>& blocks = simulation().children();
    const auto named = std::ranges::find(blocks, *site_, &Component::path);
    return named == blocks.end() ? nullptr : dynamic_cast<SiteOwner*>(*named);
  }

  void load_bridge() {
    if (SiteOwner* owner = find_site()) owner->has_real_clients = true;
    try {
      bridge_ =
          make<SocketBridge>(child("bridge"), *wires_, ListenAddress(*listen_), listen_.where(), most_connections());
    } catch (const InputError& error) {
      listen_.reject(error.what());
    }
  }

  void load_model() {
    if (*connections_ > most_connections())
      connections_.reject(fmt::format("the interfaces take {} connections at most", most_connections()));
    SiteOwner* owner = find_site();
    if (owner == nullptr) site_.reject(fmt::format("there is no workload '{}' whose model is site", *site_));
    owner->when_ready.emplace_back([this](const Site& site) {
      if (std::ranges::all_of(site.entries, [](const SiteEntry& entry) { return !entry.data; }))
        throw InputError("the root has no file for the clients to ask for");
      RequestPlan plan(site, *miss_rate_, hot_set_->count, Random(*simulation().options().seed, "requests"));
      model_.emplace(*this, *wires_, *measurement_, std::move(plan),
                     ClientModel::Load{*connections_, warmup_->count, measure_->count});
      start_.at(Picos{0});
    });
  }

  void add_metrics() {
    if (!bridge_ && !model_->has_measured()) return;
    const auto add_count = [&](const char* name, std::uint64_t count) {
      measurement_->add(name, static_cast<std::int64_t>(count));
    };
    const std::uint64_t bytes = bridge_ ? bridge_->totals().from_server : model_->served().bytes;
    const std::chrono::duration<double> time = std::max(measurement_->duration(), Picos{1});
    add_count("served_bytes", bytes);
    add_count("throughput_bytes_per_s", std::llround(static_cast<double>(bytes) / time.count()));
    if (bytes != 0)
      measurement_->add("miss_rate", static_cast<double>(bytes_from_disks()) / static_cast<double>(bytes));
    if (bridge_) return;
    const Histogram& latency = model_->served().latency_ns;
    add_count("requests", latency.count());
    if (latency.count() == 0) return;
    add_count("latency_p50_ns", latency.percentile(50));
    add_count("latency_p99_ns", latency.percentile(99));
  }

  std::uint64_t bytes_from_disks() const {
    std::uint64_t bytes = 0;
    simulation().for_each([&](const Component& block) {
      if (dynamic_cast<const DiskEngine*>(&block) != nullptr)
        bytes += measurement_->during_region(block.find_counter("read_bytes"));
    });
    return bytes;
  }

  Param<std::string> listen_{*this, "listen", "", "An address for real clients, who replace the model: 127.0.0.1:PORT"};
  Param<std::string> site_{*this, "site", "site", "The workload whose files the model asks for and checks"};
  Param<std::uint32_t> connections_{*this,
                                    "connections",
                                    128,
                                    "Clients, each with one request at a time",
                                    assumed("enough to keep the server busy"),
                                    {{1, 65536}}};
  Param<double> miss_rate_{*this, "miss_rate", 0.1, "Share of the requests that are for cold files", kPaper, {{0, 1}}};
  Param<Bytes> hot_set_{*this, "hot_set", 4_MiB, "Bytes in the files that the other requests are for",
                        assumed("more than the processors' caches hold, and less than the server's")};
  Param<Bytes> warmup_{*this, "warmup", 64_MiB, "Bytes served after the hot files and before the measured region"};
  Param<Bytes> measure_{*this, "measure", 128_MiB, "Bytes served in the measured region", {}, {{1_B, 1024_GiB}}};
  Param<std::uint32_t> interface_limit_{
      *this, "interface_limit", 256, "Connections that the server takes on one interface", {}, {{1, 65536}}};

  Measurement* measurement_ = nullptr;
  std::optional<ClientWires> wires_;
  std::optional<ClientModel> model_;
  std::unique_ptr<SocketBridge> bridge_;
  Timer start_{*this, [this] { model_->start(); }};
};

const Registration<ClientsNode> kClientsNode{"clients",
                                             "HTTP clients on every network interface: a seeded model, or real ones"};

}  // namespace
}  // namespace weir
