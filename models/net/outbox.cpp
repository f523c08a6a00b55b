#include "net/outbox.hpp"

#include <algorithm>
#include <fmt/format.h>

#include <weir/abi/memory_map.h>

namespace weir {
namespace {

// Enough to fetch the next packet while one is being sent.
constexpr std::size_t kPacketsAhead = 2;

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

Outbox::Outbox(Port& port, const Attachment& network) : port_(port), network_(network) {
  port.on_room([this] { pump(); });
}

bool Outbox::in_line(const Transfer& a, const Transfer& b) {
  const Header& x = a.first_;
  const Header& y = b.first_;
  if (x.destination != y.destination || lane_of(x.kind) != lane_of(y.kind)) return false;
  // The receiver of a stream orders its senders, by where it gives credit.
  if (x.kind == WEIR_KIND_STREAM) return false;
  return x.kind != WEIR_KIND_MESSAGE || y.kind != WEIR_KIND_MESSAGE || x.tag == y.tag;
}

void Outbox::add(std::unique_ptr<Transfer> transfer) {
  Header& header = transfer->first_;
  header.source = network_.self;
  if (header.kind == WEIR_KIND_STREAM) {
    if (transfer->length_ == 0) return transfer->finished(now());
    Packet ask{header};
    ask.header.kind = WEIR_KIND_STREAM_ASK;
    ask.set_payload(static_cast<std::uint32_t>(header.address + transfer->length_));
    port_.send(std::move(ask));
  }
  const bool follows = std::any_of(transfers_.rbegin(), transfers_.rend(),
                                   [&](const auto& earlier) { return in_line(*earlier, *transfer); });
  transfers_.push_back(std::move(transfer));
  if (!follows) turns_.push_back(std::prev(transfers_.end()));
  pump();
}

void Outbox::add(const Header& header, std::vector<std::uint8_t> bytes) {
  add(std::make_unique<BytesTransfer>(header, std::move(bytes)));
}

void Outbox::take_credit(const Packet& credit) {
  const std::uint32_t limit = credit.payload_as<std::uint32_t>().value_or(credit.header.address);
  for (const auto& transfer : transfers_) {
    const Header& header = transfer->first_;
    if (header.kind == WEIR_KIND_STREAM && header.destination == credit.header.source &&
        stream_name(header) == stream_name(credit.header) && header.address == credit.header.address) {
      transfer->credit_ = limit - header.address;
      return pump();
    }
  }
}

void Outbox::pump() {
  for (auto turn = turns_.begin(); turn != turns_.end();) {
    const auto current = turn++;
    Transfer& transfer = ***current;
    if (!send_packet(transfer)) continue;
    if (transfer.sent_ == transfer.length_) {
      retire(*current);
      turns_.erase(current);
    } else {
      turns_.splice(turns_.end(), turns_, current);
    }
    turn = turns_.begin();
  }
}

void Outbox::retire(Queue::iterator done) {
  const auto next =
      std::find_if(std::next(done), transfers_.end(), [&](const auto& later) { return in_line(**done, *later); });
  if (next != transfers_.end()) turns_.push_back(next);
  transfers_.erase(done);
}

bool Outbox::send_packet(Transfer& transfer) {
  Header header = transfer.first_;
  if (port_.queued(lane_of(header.kind)) >= kPacketsAhead) return false;
  std::uint64_t end = std::min(transfer.length_, transfer.sent_ + network_.mtu);
  if (header.kind == WEIR_KIND_STREAM) {
    header.address += transfer.sent_;
    end = std::min(end, transfer.sent_ + network_.mtu - (header.address - WEIR_STREAM_BASE) % network_.mtu);
    if (end > transfer.credit_) return false;
  } else if (header.kind == WEIR_KIND_DISK_WRITE) {
    const std::uint64_t offset = (std::uint64_t{header.serial} << 32 | header.address) + transfer.sent_;
    header.address = static_cast<std::uint32_t>(offset);
    header.serial = static_cast<std::uint8_t>(offset >> 32);
  } else if (header.kind == WEIR_KIND_MESSAGE && end == transfer.length_) {
    header.kind = WEIR_KIND_MESSAGE_END;
  }
  if (end > transfer.available()) return false;

  Packet packet{header, std::vector<std::uint8_t>(end - transfer.sent_)};
  const Picos fetched = transfer.fetch(transfer.sent_, packet.payload);
  packet.head = packet.tail = fetched;
  packet.lineage.last_seen = transfer.fetched_at();
  port_.send(std::move(packet));
  transfer.sent_ = end;
  if (end == transfer.length_) transfer.finished(fetched);
  return true;
}

void Outbox::describe_waits(const Component& owner, std::vector<Finding>& findings) const {
  for (const auto& transfer : transfers_) {
    const Header& header = transfer->first_;
    if (header.kind != WEIR_KIND_STREAM) continue;
    findings.push_back({&owner, fmt::format("waits for credit from {} to fill a stream from offset {}",
                                            network_.name_of(header.destination),
                                            header.address - WEIR_STREAM_BASE + transfer->sent_)});
    return;
  }
}

}  // namespace weir
