#include "system/system.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <weir/abi/active.h>

#include "base/rounding.hpp"
#include "base/text.hpp"
#include "net/mac_table.hpp"
#include "plugins/plugins.hpp"
#include "system/core_limits.hpp"
#include "system/huge_heap.hpp"
#include "system/triggers.hpp"
#include "system/waveforms.hpp"

namespace weir {
namespace {

SystemSpec with_plugins_loaded(SystemSpec spec) {
  for (const Value& plugin : spec.plugins) load_plugin(plugin);
  return spec;
}

// A SeaStar that can reach more than other SeaStars needs a channel adapter.
const Presets kLinkedNode{{"has_adapter", "true"}};
const Presets kSpareRouter{{"model", "router"}};

bool are_alike(const Config& one, const Config& other) {
  return one.same_settings(other) && without_index(one.name()) == without_index(other.name());
}

}  // namespace

System::System(SystemSpec spec, const Options& options)
    : spec_(with_plugins_loaded(std::move(spec))),
      record_all_(options.record_all),
      environment_(simulation_, options.output_folder, options.private_files),
      topology_(spec_.topology_where ? std::make_optional<Slot<Topology>>(
                                           simulation_.child("topology").recorded_by(&recorder_), "single")
                                     : std::nullopt),
      layout_(spec_, topology_ ? &**topology_ : nullptr, simulation_) {
  if (layout_.routers() != nullptr && is_large())
    prepare_huge_heap(layout_.size_without_spares() * layout_.routers()->heap_bytes_of_node());
  build_nodes();
  build_links();
  for (const NodeSpec& workload : spec_.workloads) {
    if (layout_.find(workload.name))
      throw InputError(workload.where, fmt::format("'{}' is also a node's name", workload.name));
    last_configured_.reset();  // so that each is recorded
    workloads_.push_back(build<Workload>(workload.name, workload.where));
  }
  check_settings();
  connect();

  environment_.find_node = [this](const std::string& name) { return layout_.find_destination(name); };
  environment_.next_hop = [this](NodeId from, NodeId to) { return fabric_.routes().next_hop(from, to); };
  environment_.switches_beside = [this](std::uint32_t node) {
    std::vector<Environment::Neighbour> switches;
    if (node >= nodes_.size()) return switches;
    for (const Graph::Channel& channel : fabric_.graph().channels(node)) {
      if (nodes_[channel.to]->forwards()) switches.push_back({channel.to, nodes_[channel.to]->takes_packets()});
    }
    return switches;
  };
  for (const Slot<Node>& node : nodes_) node->introduce(environment_);
  for (const Slot<Node>& node : nodes_) node->load(environment_);
  for (const Slot<Workload>& workload : workloads_) workload->prepare(*this);
}

// SystemC takes modules apart quickly only in the reverse of their order.
System::~System() {
  simulation_.wind_up();
  while (!own_links_.empty()) own_links_.pop_back();
  while (!nodes_.empty()) nodes_.pop_back();
}

Config System::config_of(const std::string& name) {
  const std::optional<NodeId> node = layout_.find(name);
  const Config config = simulation_.child(name);
  if (node && *node >= layout_.size_without_spares()) return config.with(kSpareRouter);
  return node && layout_.is_linked(*node) ? config.with(kLinkedNode) : config;
}

Config System::recorded(const Config& config) {
  const bool alike = last_configured_ && are_alike(config, *last_configured_);
  last_configured_ = config;
  return alike && is_large() && !record_all_ ? config : config.recorded_by(&recorder_);
}

template <class Interface>
Slot<Interface> System::build(const std::string& name, const std::string& where) {
  const Config config = recorded(config_of(name));
  if (config.find("model").winner() == nullptr) {
    std::vector<std::string> models;
    for (const ModelEntry& entry : registered_models()) {
      if (entry.kind == Interface::kKind) models.push_back(entry.name);
    }
    std::vector<std::string> others;
    for (const Component* block : simulation_.children()) others.push_back(block->config().name());
    const std::string near = suggest(name, others);
    throw InputError(where, fmt::format("{} has no 'model', such as {}{}", name, fmt::join(models, ", "),
                                        near.ends_with('?') ? near : ""));
  }
  return {config, ""};
}

void System::build_nodes() {
  const std::vector<std::string>& names = layout_.names();
  CoreLimits cores;
  for (std::size_t first = 0, end = 0; first < names.size(); first = end) {
    const Component& node = *nodes_.emplace_back(build<Node>(names[first], layout_.where(first)));
    end = first + 1;
    while (end < names.size() && are_alike(node.config(), config_of(names[end]))) ++end;
    cores.add(node, end - first, layout_.where(first));
    for (std::size_t id = first + 1; id < end; ++id) nodes_.push_back(build<Node>(names[id], layout_.where(id)));
  }
}

void System::build_links() {
  for (const Layout::Edge& edge : layout_.edges()) {
    const std::string name = fmt::format("link{}", links_.size());
    for (Setting setting : edge.settings != nullptr ? *edge.settings : std::vector<Setting>()) {
      setting.key.insert(setting.key.begin(), name);
      spec_.settings.add(std::move(setting));
    }
    const Config config = simulation_.child(name);
    const RouterTopology* mesh = edge.is_planned() ? layout_.routers() : nullptr;
    if (mesh == nullptr) {
      links_.push_back(&*own_links_.emplace_back(recorded(config), "serial"));
    } else if (config.has_settings()) {
      const Config among_others = config.within((*topology_)->child("link"));
      links_.push_back(&*own_links_.emplace_back(recorded(among_others), mesh->default_link_model()));
    } else {
      links_.push_back(&mesh->link());
    }
  }
}

void System::check_settings() const {
  std::vector<std::string> names;
  for (const Component* block : simulation_.children()) names.push_back(block->config().name());
  spec_.settings.check_all_used(names);
}

Port& System::add_port(const Layout::Edge& edge, NodeId here, NodeId there) {
  const std::string& name = layout_.names()[here];
  if (const std::size_t limit = nodes_[here]->port_limit(); fabric_.graph().degree(here) >= limit) {
    const std::string parameter = nodes_[here]->ports_parameter();
    throw InputError(edge.where,
                     fmt::format("{} has more links than its {} port{}{}", name, limit, limit == 1 ? "" : "s",
                                 parameter.empty() ? "" : "; raise " + name + "." + parameter));
  }
  const RouterTopology* mesh = edge.is_planned() ? layout_.routers() : nullptr;
  const Routes::Shape& shape = layout_.shape();
  return nodes_[here]->add_port(mesh != nullptr ? mesh->port_name(shape.number_of(here), shape.number_of(there))
                                                : nullptr);
}

// A mesh is whole in itself, and need not be linked to the rest.
void System::check_connected() const {
  const std::vector<std::string>& names = layout_.names();
  const auto is_on_mesh = [this](NodeId node) {
    return layout_.routers() != nullptr && layout_.shape().contains(node);
  };
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (nodes_[node]->port_limit() == 0 || layout_.degree(node) != 0 || is_on_mesh(node)) continue;
    const char* remedy = nodes_[node]->has_router() ? "'topology: {model: mesh}', or a link" : "it to 'links'";
    throw InputError(layout_.where(node), fmt::format("{} is not connected: add {}", names[node], remedy));
  }
  if (links_.empty()) return;
  const NodeId from = layout_.edges().front().first;
  const std::vector<std::uint32_t> hops = fabric_.graph().distances({from});
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (hops[node] == Graph::kFar && layout_.is_linked(node))
      throw InputError(layout_.where(node), fmt::format("there is no route from {} to {}", names[from], names[node]));
  }
}

void System::check_groups() const {
  for (const MulticastGroup& group : layout_.groups()) {
    for (const NodeId member : group.members) {
      if (!nodes_[member]->forwards()) continue;
      throw InputError(std::ranges::find(spec_.groups, group.name, &GroupSpec::name)->where,
                       fmt::format("{} is a switch, and cannot be a member of a group", layout_.names()[member]));
    }
  }
}

void System::connect() {
  const std::vector<std::string>& names = layout_.names();
  std::set<NodeId> stations;
  for (NodeId id = 0; const Slot<Node>& node : nodes_) {
    if (node->is_on_ethernet()) stations.insert(id);
    const bool routes = node->has_router() && (layout_.shape().contains(id) || layout_.degree(id) > 1);
    id = fabric_.add_node(node->forwards() || routes, node->takes_packets()) + 1;
    if (node->keeps_datagrams()) fabric_.expect_losses();
    wiring_.nodes.push_back(&*node);
  }
  for (std::size_t i = 0; i < links_.size(); ++i) {
    const Layout::Edge& edge = layout_.edges()[i];
    Port& first = add_port(edge, edge.first, edge.second);
    Port& second = add_port(edge, edge.second, edge.first);
    fabric_.connect(edge.first, first, edge.second, second, *links_[i]);
    wiring_.links.push_back({&first, &second});
  }
  if (!stations.empty()) layout_.join_ethernet(std::move(stations));
  check_connected();
  check_groups();
  fabric_.prepare(layout_.shape());
  const std::uint32_t mtu = agree_on_mtu();
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    nodes_[node]->attach({static_cast<NodeId>(node), mtu, &names, layout_.groups()}, fabric_);
  }
}

std::uint32_t System::agree_on_mtu() {
  const Node* first = nullptr;
  std::optional<std::uint32_t> set_mtu;
  for (const Slot<Node>& node : nodes_) {
    // A NIC follows the switches, unless it is told otherwise.
    if (node->mtu() == nullptr || (!node->forwards() && !node->mtu()->is_set())) continue;
    if (first == nullptr) first = &*node;
    if (node->mtu()->is_set()) set_mtu = (*node->mtu())->count;
    if (**node->mtu() == **first->mtu()) continue;
    (node->mtu()->is_set() ? node->mtu() : first->mtu())
        ->reject(fmt::format("{} and {} differ, but a network has one MTU; set it on every switch and NIC",
                             first->path(), node->path()));
  }
  std::uint32_t mtu = first == nullptr ? Attachment().mtu : (*first->mtu())->count;
  for (const Slot<Node>& node : nodes_) {
    mtu = std::max(mtu, node->longest_packet(set_mtu));
    if (node->is_on_ethernet()) mtu = std::max(mtu, longest_frame(set_mtu));
  }
  // A data buffer is whole lines. Results show the MTU that the run had.
  mtu = round_up(mtu, WEIR_BUFFER_LINE);
  for (Declaration& param : recorder_.params) {
    if (!param.path.ends_with(".mtu")) continue;
    const std::optional<NodeId> node = layout_.find(param.path.substr(0, param.path.find('.')));
    if (node && nodes_[*node]->mtu() != nullptr) param.value = Quantity<Bytes>::format({mtu});
  }
  return mtu;
}

std::vector<Volume*> System::volumes(const std::string& nodes) {
  std::vector<Volume*> volumes;
  for (const NodeId node : layout_.matching({nodes})) {
    volumes.push_back(nodes_[node]->volume());
    if (volumes.back() == nullptr) throw InputError(layout_.names()[node] + " has no disks");
  }
  return volumes;
}

bool System::is_stuck(const Finding& finding) const {
  const Node* node = finding.who->enclosing<Node>();
  return node == nullptr || node->is_stuck(*finding.who);
}

RunRecord System::run() {
  outputs().create();
  record_waveforms(environment_);
  outcome_ = simulation_.run();
  if (outcome_.status != Status::fault && outcome_.status != Status::failed) {
    std::erase_if(outcome_.findings, [this](const Finding& finding) { return !is_stuck(finding); });
  }
  if (outcome_.status == Status::deadlock && outcome_.findings.empty() && environment_.programs_running() == 0) {
    outcome_ = {Status::ok, outcome_.time, ""};
  }
  if (std::optional<Outcome> found = simulation_.wind_up(); found && outcome_.status == Status::ok) {
    found->time = outcome_.time;
    outcome_ = std::move(*found);
  }
  if (outcome_.status == Status::ok) {
    if (std::vector<Finding> found = environment_.last_look(); !found.empty())
      outcome_ = {Status::fault, outcome_.time, "", std::move(found)};
  }
  if (outcome_.status == Status::fault || outcome_.status == Status::failed)
    report_triggers(environment_, outcome_.findings);
  if (outcome_.status != Status::ok) {
    outputs().mark_unfinished();
    if (const std::uint64_t lost = dropped_packets_of(simulation_); lost != 0 && outcome_.status == Status::deadlock)
      environment_.suspect(fmt::format("links and queues lost {} packets, and nothing sends a datagram again", lost));
    for (const std::string& suspect : environment_.suspects()) outcome_.findings.push_back({nullptr, suspect});
  }
  environment_.finish(outcome_.time);
  for (const Slot<Workload>& workload : workloads_) workload->collect(*this);

  std::vector<ReportLine> report;
  for (const Finding& finding : outcome_.findings) report.push_back(environment_.describe(finding));
  return {simulation_,
          outcome_,
          environment_.measurement(),
          spec_.params,
          recorder_,
          std::move(report),
          outputs().enabled() ? environment_.image_hashes() : Hashes(),
          outputs().enabled() && outcome_.status == Status::ok ? environment_.input_hashes() : Hashes(),
          environment_.guest_files().opened(),
          is_large(),
          simulation_.options().is_exact(),
          wiring_};
}

}  // namespace weir
