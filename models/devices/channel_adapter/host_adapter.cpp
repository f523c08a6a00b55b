#include "devices/channel_adapter/host_adapter.hpp"

namespace weir {

class HostAdapter::MemoryTransfer final : public Transfer {
 public:
  MemoryTransfer(HostAdapter& adapter, std::uint32_t descriptor, const weir_work& work)
      : Transfer(work.header, work.length), adapter_(adapter), descriptor_(descriptor), buffer_(work.buffer) {}

 private:
  Picos fetch(std::uint64_t offset, std::span<std::uint8_t> bytes) override {
    adapter_.sent_bytes_ += bytes.size();
    if (!adapter_.bus_.pushes(length())) return adapter_.bus_.read(buffer_ + offset, bytes.data(), bytes.size(), now());
    adapter_.dma.peek(buffer_ + offset, bytes.data(), bytes.size());
    return now();
  }

  TraceMark fetched_at() const override { return adapter_.dma.mark(); }

  void finished(Picos time) override {
    adapter_.complete(descriptor_, {static_cast<std::uint32_t>(length()), adapter_.network().self, 0, WEIR_WORK_DONE},
                      time + adapter_.bus_.latency());
  }

  HostAdapter& adapter_;
  std::uint32_t descriptor_;
  std::uint32_t buffer_;
};

HostAdapter::HostAdapter(const sc_module_name& name, const Config& config, std::uint64_t memory_base,
                         std::uint64_t memory_size)
    : ChannelAdapter(name, config, memory_base, memory_size),
      inbox_(bus_, backlog_->count, [this](auto... completion) { complete(completion...); }) {
  const auto loop_back = [this](Packet packet) {
    looped_.push_back(std::move(packet));
    take_looped();
  };
  outbox_.deliver_locally(loop_back, WEIR_MAX_MTU);
}

void HostAdapter::post(std::uint32_t descriptor, const weir_work& work, Picos fetched) {
  if (work.operation != WEIR_WORK_SEND) {
    last_receive_posted_ = std::max(last_receive_posted_, fetched);
    return agenda_.at(last_receive_posted_, [this, descriptor, work] {
      if (work.operation == WEIR_WORK_CANCEL) return inbox_.cancel(descriptor, work);
      inbox_.post(descriptor, work);
      port().offer_again(plain_lane);
      take_looped();
    });
  }
  const Picos start = start_after(fetched, Moment{engine_free_, {this, "an earlier message"}}).time;
  engine_free_ = start + *message_gap_;
  engine_busy_ += message_gap_->count();
  agenda_.at(start + *message_time_, [this, descriptor, work] {
    const Header& header = work.header;
    auto transfer = std::make_unique<MemoryTransfer>(*this, descriptor, work);
    // The ranks of one node need no switch. Their messages cross the bus both ways, and not the link.
    const bool stays_here = header.destination == network().self && header.kind == WEIR_KIND_MESSAGE &&
                            header.tag >= WEIR_FIRST_KERNEL_QUEUE;
    stays_here ? outbox_.add_local(std::move(transfer)) : outbox_.add(std::move(transfer));
  });
}

void HostAdapter::take_looped() {
  while (!looped_.empty() && inbox_.take(looped_.front())) looped_.pop_front();
}

bool HostAdapter::receive(Packet& packet) {
  if (const NodeId to = packet.header.destination; to != network().self)
    return reject(packet,
                  "which is for " + network().name_of(to) + ": a host passes nothing on, so put a switch between them");
  switch (packet.header.kind) {
    case WEIR_KIND_MESSAGE:
    case WEIR_KIND_MESSAGE_END:
      return drops(packet.header) || inbox_.take(packet);
    case WEIR_KIND_STREAM_CREDIT:
      outbox_.take_credit(packet);
      return true;
    default:
      return reject(packet, "which a host does not take");
  }
}

void HostAdapter::describe_waits(std::vector<Finding>& findings) const {
  for (std::string& line : inbox_.describe_waits(network())) findings.push_back({this, std::move(line)});
  outbox_.describe_waits(*this, findings);
}

}  // namespace weir
