#include "nic/host_adapter.hpp"

#include <fmt/format.h>

namespace weir {

class HostAdapter::MemoryTransfer final : public Transfer {
 public:
  MemoryTransfer(HostAdapter& adapter, std::uint32_t descriptor, const weir_work& work)
      : Transfer(work.header, work.length), adapter_(adapter), descriptor_(descriptor), buffer_(work.buffer) {}

 private:
  Picos fetch(std::uint64_t offset, std::span<std::uint8_t> bytes) override {
    adapter_.sent_bytes_ += bytes.size();
    return adapter_.dma.read(buffer_ + offset, bytes.data(), bytes.size(), now());
  }

  TraceMark fetched_at() const override { return adapter_.dma.mark(); }

  void finished(Picos time) override {
    adapter_.complete(descriptor_, {static_cast<std::uint32_t>(length()), adapter_.network().self, 0, WEIR_WORK_DONE},
                      time);
  }

  HostAdapter& adapter_;
  std::uint32_t descriptor_;
  std::uint32_t buffer_;
};

HostAdapter::HostAdapter(const sc_module_name& name, const Config& config, std::uint64_t memory_base,
                         std::uint64_t memory_size)
    : Endpoint(name, config),
      dma(*this, "dma", memory_base, memory_size),
      inbox_(dma, backlog_->count, [this](auto... completion) { complete(completion...); }) {}

TargetSocket& HostAdapter::add_register_port() {
  Registers& page =
      *registers_.emplace_back(std::make_unique<Registers>(sc_core::sc_gen_unique_name("adapter_registers")));
  page.on_write(WEIR_ADAPTER_DOORBELL, [this](std::uint32_t descriptor, Access& access) { ring(descriptor, access); });
  page.on_write(WEIR_ADAPTER_ACKNOWLEDGE, [this](std::uint32_t, Access& access) {
    access.take(*register_time_);
    interrupt.set(false);
  });
  page.on_read(WEIR_ADAPTER_MTU, [this](Access& access) {
    access.take(*register_time_);
    return network().mtu;
  });
  return page.socket;
}

void HostAdapter::ring(std::uint32_t descriptor, Access& access) {
  access.take(*register_time_);
  weir_work work{};
  if (!dma.reaches(descriptor, sizeof work)) return access.refuse("posted a descriptor that is not in memory");
  const Picos fetched = dma.read(descriptor, &work, sizeof work, access.time());
  if (const std::string problem = problem_with(work); !problem.empty()) return access.refuse(problem);

  if (work.operation == WEIR_WORK_RECEIVE) {
    ++receives_;
    last_receive_posted_ = std::max(last_receive_posted_, fetched);
    return agenda_.at(last_receive_posted_, [this, descriptor, work] {
      inbox_.post(descriptor, work);
      port().offer_again(plain_lane);
    });
  }
  ++sends_;
  const Picos start = std::max(engine_free_, fetched);
  engine_free_ = start + *message_gap_;
  agenda_.at(start + *message_time_,
             [this, descriptor, work] { outbox_.add(std::make_unique<MemoryTransfer>(*this, descriptor, work)); });
}

std::string HostAdapter::problem_with(const weir_work& work) const {
  const Header& header = work.header;
  if (!dma.reaches(work.buffer, work.length)) {
    return fmt::format("posted {} bytes at {:#x}, which are not in memory", work.length, work.buffer);
  }
  if (work.operation == WEIR_WORK_RECEIVE) return "";
  if (work.operation != WEIR_WORK_SEND) return fmt::format("posted the unknown operation {}", work.operation);
  if (!network().exists(header.destination))
    return fmt::format("sent to node {}, which does not exist", header.destination);
  switch (header.kind) {
    case WEIR_KIND_MESSAGE:
    case WEIR_KIND_DISK_WRITE:
    case WEIR_KIND_STREAM:
      return "";
    case WEIR_KIND_INVOKE:
    case WEIR_KIND_PACKET:
    case WEIR_KIND_DISK_REQUEST:
      if (work.length <= network().mtu) return "";
      return fmt::format("sent {} of {} bytes, but it must fit the MTU of {}", describe_kind(header.kind), work.length,
                         network().mtu);
    default:
      return fmt::format("a host cannot post a packet of kind {}", header.kind);
  }
}

// Outcomes are written in order, each once its data is in memory, and the interrupt follows.
void HostAdapter::complete(std::uint32_t descriptor, const weir_work_outcome& outcome, Picos time) {
  last_completion_ = std::max(last_completion_, time);
  agenda_.at(last_completion_, [this, descriptor, outcome] {
    const Picos written = dma.write(descriptor + offsetof(weir_work, outcome), &outcome, sizeof outcome, now());
    agenda_.at(written, [this] { interrupt.set(true); });
  });
}

bool HostAdapter::receive(Packet& packet) {
  switch (packet.header.kind) {
    case WEIR_KIND_MESSAGE:
    case WEIR_KIND_MESSAGE_END:
      return inbox_.take(packet);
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
