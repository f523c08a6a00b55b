#include "net/outbox.hpp"

#include <algorithm>
#include <fmt/format.h>

#include <weir/abi/cluster.h>
#include <weir/abi/memory_map.h>

namespace weir {
namespace {

class BytesTransfer final : public Transfer {
 public:
  BytesTransfer(const Header& header, std::vector<std::uint8_t> bytes)
      : Transfer(header, bytes.size()), bytes_(std::move(bytes)) {}

 private:
  Picos fetch(std::uint64_t offset, std::span<std::uint8_t> bytes) override {
    std::copy_n(bytes_.data() + offset, bytes.size(), bytes.begin());
    return now();
  }

  std::vector<std::uint8_t> bytes_;
};

}  // namespace

Outbox::Outbox(Port& port, const Attachment& network, std::uint32_t packets_ahead)
    : port_(port), network_(network), packets_ahead_(packets_ahead) {
  port.on_room([this] { pump(); });
}

Outbox::LineKey Outbox::line_of(const Header& header) {
  // The receiver of a stream orders its senders, by where it gives credit.
  if (header.kind == WEIR_KIND_STREAM) return {header.destination, stream_lane, stream_name(header), header.address};
  return {header.destination, lane_of(header.kind), header.kind == WEIR_KIND_MESSAGE ? header.tag : UINT64_MAX, 0};
}

Transfer* Outbox::first_in_line(const Header& header) const {
  const auto line = lines_.find(line_of(header));
  return line != lines_.end() ? line->second.front().get() : nullptr;
}

void Outbox::make_ready(Transfer& transfer) {
  ready_[transfer.stays_here_ ? kLanes : std::size_t{lane_of(transfer.first_.kind)}].try_emplace(transfer.turn_,
                                                                                                 &transfer);
}

void Outbox::give_turn(Transfer& transfer) {
  transfer.turn_ = turns_++;
  make_ready(transfer);
}

void Outbox::add(std::unique_ptr<Transfer> transfer) {
  Header& header = transfer->first_;
  header.source = network_.self;
  if (header.kind == WEIR_KIND_MESSAGE && transfer->length_ > network_.mtu) header.address &= ~WEIR_DATAGRAM;
  if (header.kind == WEIR_KIND_STREAM) {
    if (transfer->length_ == 0) return transfer->finished(now());
    Packet ask{header};
    ask.header.kind = WEIR_KIND_STREAM_ASK;
    ask.set_payload(static_cast<std::uint32_t>(header.address + transfer->length_));
    port_.send(std::move(ask));
  }
  auto& line = lines_[line_of(header)];
  line.push_back(std::move(transfer));
  if (line.size() == 1) give_turn(*line.front());
  pump();
}

void Outbox::add_local(std::unique_ptr<Transfer> transfer) {
  transfer->stays_here_ = true;
  add(std::move(transfer));
}

void Outbox::deliver_locally(std::function<void(Packet)> deliver, std::uint32_t packet_bytes) {
  deliver_ = std::move(deliver);
  local_packet_bytes_ = packet_bytes;
}

void Outbox::add(const Header& header, std::vector<std::uint8_t> bytes) {
  add(std::make_unique<BytesTransfer>(header, std::move(bytes)));
}

void Outbox::take_credit(const Packet& credit) {
  Header asked = credit.header;
  asked.kind = WEIR_KIND_STREAM;
  asked.destination = credit.header.source;
  Transfer* transfer = first_in_line(asked);
  if (transfer == nullptr) return;
  transfer->credit_ = credit.payload_as<std::uint32_t>().value_or(asked.address) - asked.address;
  make_ready(*transfer);
  pump();
}

void Outbox::wake(const Header& first) {
  if (Transfer* transfer = first_in_line(first)) make_ready(*transfer);
}

Outbox::Ready* Outbox::next_ready() {
  if (preparing_ != nullptr) return std::exchange(preparing_, nullptr);
  Ready* earliest = nullptr;
  for (std::size_t lane = 0; lane < ready_.size(); ++lane) {
    if (ready_[lane].empty() || (lane < kLanes && port_.queued(static_cast<Lane>(lane)) >= packets_ahead_)) continue;
    if (earliest == nullptr || ready_[lane].begin()->first < earliest->begin()->first) earliest = &ready_[lane];
  }
  return earliest;
}

void Outbox::pump() {
  while (Ready* const earliest = next_ready()) {
    auto turn = earliest->extract(earliest->begin());
    Transfer& transfer = *turn.mapped();
    const Progress progress = send_packet(transfer);
    if (progress == Progress::lacks) continue;
    if (progress == Progress::prepares) {
      preparing_ = earliest;
      earliest->insert(std::move(turn));
      return;
    }
    if (transfer.sent_ == transfer.length_) {
      retire(transfer);
    } else {
      turn.key() = transfer.turn_ = turns_++;
      earliest->insert(earliest->end(), std::move(turn));
    }
  }
}

void Outbox::retire(const Transfer& done) {
  const auto line = lines_.find(line_of(done.first_));
  line->second.pop_front();
  line->second.empty() ? void(lines_.erase(line)) : give_turn(*line->second.front());
}

Outbox::Progress Outbox::send_packet(Transfer& transfer) {
  Header header = transfer.first_;
  std::uint64_t end =
      std::min(transfer.length_, transfer.sent_ + (transfer.stays_here_ ? local_packet_bytes_ : network_.mtu));
  const bool is_remote = header.kind == WEIR_KIND_REMOTE_WRITE || header.kind == WEIR_KIND_REMOTE_REPLY;
  if (header.kind == WEIR_KIND_STREAM) {
    header.address += transfer.sent_;
    end = std::min(end, transfer.sent_ + network_.mtu - (header.address - WEIR_STREAM_BASE) % network_.mtu);
    if (end > transfer.credit_) return Progress::lacks;
  } else if (header.kind == WEIR_KIND_DISK_WRITE) {
    const std::uint64_t offset = (std::uint64_t{header.serial} << 32 | header.address) + transfer.sent_;
    header.address = static_cast<std::uint32_t>(offset);
    header.serial = static_cast<std::uint8_t>(offset >> 32);
  } else if (is_remote) {
    header.address += transfer.sent_;
  } else if (header.kind == WEIR_KIND_MESSAGE && end == transfer.length_) {
    header.kind = WEIR_KIND_MESSAGE_END;
  }
  if (end > transfer.available()) return Progress::lacks;
  if (!transfer.prepare(transfer.sent_, end - transfer.sent_)) return Progress::prepares;

  Packet packet{header, std::vector<std::uint8_t>(end - transfer.sent_)};
  const Picos fetched = transfer.fetch(transfer.sent_, packet.payload);
  packet.head = packet.tail = fetched;
  packet.lineage.last_seen = transfer.fetched_at();
  if (!is_remote || end != 0) transfer.stays_here_ ? deliver_(std::move(packet)) : port_.send(std::move(packet));
  transfer.sent_ = end;
  if (end == transfer.length_) transfer.finished(fetched);
  return Progress::sent;
}

void Outbox::describe_waits(const Component& owner, std::vector<Finding>& findings) const {
  for (const auto& [key, line] : lines_) {
    const Transfer* transfer = line.front().get();
    const Header& header = transfer->first_;
    if (header.kind != WEIR_KIND_STREAM) continue;
    findings.push_back({&owner, fmt::format("waits for credit from {} to fill a stream from offset {}",
                                            network_.name_of(header.destination),
                                            header.address - WEIR_STREAM_BASE + transfer->sent_)});
    return;
  }
}

}  // namespace weir
