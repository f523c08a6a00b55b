#include "debug/capture.hpp"

#include <fmt/format.h>
#include <fstream>
#include <sstream>

#include "config/paths.hpp"
#include "debug/streamed_file.hpp"
#include "devices/ethernet/ethernet.hpp"
#include "net/mac_table.hpp"
#include "workloads/pcap.hpp"

namespace weir {
namespace {

// A packet goes in an Ethernet frame of IEEE 802's local experimental type, between addresses that end in node IDs.
Frame frame_between(NodeId source, NodeId destination, std::uint8_t type) {
  Frame frame;
  for (const NodeId node : {destination, source}) std::ranges::copy(station_address(node), std::back_inserter(frame));
  frame.insert(frame.end(), {0x88, type});
  return frame;
}

// A SeaStar's packet has the second experimental type, and starts with its envelope.
Frame frame_of(const Packet& packet) {
  const bool answers_frame = is_datagram(packet.header) && packet.header.tag == WEIR_ETHERNET_QUEUE;
  if (packet.header.kind == WEIR_KIND_FRAME || is_ethernet(packet.header) || answers_frame) return packet.payload;
  Frame frame = frame_between(packet.header.source, packet.header.destination, packet.has_own_header() ? 0xb6 : 0xb5);
  const auto* header = reinterpret_cast<const std::uint8_t*>(&packet.header);
  if (!packet.has_own_header()) frame.insert(frame.end(), header, header + sizeof(Header));
  frame.insert(frame.end(), packet.payload.begin(), packet.payload.end());
  return frame;
}

std::string lua_string(const std::string& text) {
  std::string quoted = "\"";
  for (const unsigned char c : text)
    quoted += std::isalnum(c) != 0 || c == '_' ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03}", c);
  return quoted + '"';
}

std::string dissector_for(const std::vector<std::string>& nodes) {
  const std::filesystem::path path = shipped_folder() / "wireshark/weir.lua";
  std::ostringstream script;
  script << "NODE_NAMES = {\n";
  for (std::size_t id = 0; id < nodes.size(); ++id) script << fmt::format("  [{}] = {},\n", id, lua_string(nodes[id]));
  if (!(script << "}\n\n" << std::ifstream(path).rdbuf()))
    throw InputError(fmt::format("cannot read the dissector '{}'", path.string()));
  return "local " + script.str();
}

class Capture final : public Instrument {
 public:
  Capture(System& system, TimeWindow window)
      : folder_(system.environment().outputs()),
        file_(system.environment(), "packets.pcap"),
        window_(window),
        dissector_(dissector_for(system.layout().names())) {}

  void start() override {
    folder_.append("packets.lua", dissector_);
    file_.append(ethernet_pcap_header());
    Port::on_departure = [this](const Packet& packet, Picos time) { take(frame_of(packet), time); };
  }

  void finish(const RunRecord& /*record*/) override {
    Port::on_departure = nullptr;
    write_until(kNever);
    file_.check();
  }

 private:
  // A port books a packet ahead of its time, so records wait here until no earlier one can come.
  void take(const Frame& frame, Picos time) {
    if (window_.overlaps(time, time)) booked_.emplace(time, ethernet_pcap_record(time, frame));
    write_until(now());
  }

  void write_until(Picos time) {
    for (; !booked_.empty() && booked_.begin()->first <= time; booked_.erase(booked_.begin()))
      file_.append(booked_.begin()->second);
  }

  OutputFolder& folder_;
  StreamedFile file_;
  TimeWindow window_;
  std::string dissector_;
  std::multimap<Picos, std::string> booked_;
};

}  // namespace

std::unique_ptr<Instrument> make_capture(System& system, TimeWindow window) {
  return std::make_unique<Capture>(system, window);
}

}  // namespace weir
