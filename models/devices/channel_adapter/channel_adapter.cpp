#include "devices/channel_adapter/channel_adapter.hpp"

#include <fmt/format.h>

namespace weir {
namespace {

constexpr std::int64_t kMostUnfinishedWork = 16'384;

}  // namespace

ChannelAdapter::ChannelAdapter(const sc_module_name& name, const Config& config, std::uint64_t memory_base,
                               std::uint64_t memory_size)
    : Endpoint(name, config), dma(*this, "dma", memory_base, memory_size) {}

TargetSocket& ChannelAdapter::add_register_port() {
  Registers& page =
      *registers_.emplace_back(std::make_unique<Registers>(sc_core::sc_gen_unique_name("adapter_registers")));
  page.on_write(WEIR_ADAPTER_DOORBELL, [this](std::uint32_t descriptor, Access& access) { ring(descriptor, access); });
  page.on_write(WEIR_ADAPTER_ACKNOWLEDGE, [this](std::uint32_t, Access& access) {
    access.take(*register_time_);
    update_interrupt(false);
  });
  page.on_write(WEIR_ADAPTER_MASK, [this](std::uint32_t masks, Access& access) {
    access.take(*register_time_);
    is_masked_ = masks != 0;
    update_interrupt(is_raised_);
  });
  page.on_write(WEIR_ADAPTER_TAKE_FRAMES, [this](std::uint32_t takes, Access& access) {
    access.take(*register_time_);
    take_frames(takes != 0);
  });
  page.on_read(WEIR_ADAPTER_MTU, [this](Access& access) {
    access.take(*register_time_);
    return network().mtu;
  });
  return page.socket;
}

void ChannelAdapter::ring(std::uint32_t descriptor, Access& access) {
  access.take(*register_time_);
  weir_work work{};
  if (!dma.reaches(descriptor, sizeof work)) return access.refuse("posted a descriptor that is not in memory");
  const bool is_pushed = bus_.pushes(0);
  if (is_pushed) dma.peek(descriptor, &work, sizeof work);
  const Picos rung = access.time() + bus_.latency();
  const Picos fetched = is_pushed ? rung : bus_.read(descriptor, &work, sizeof work, rung);
  if ((work.operation & WEIR_WORK_QUIET) != 0) quiet_.insert(descriptor);
  work.operation &= ~WEIR_WORK_QUIET;
  if (const std::string problem = problem_with(work); !problem.empty()) return access.refuse(problem);
  if (++unfinished_ > kMostUnfinishedWork)
    return access.refuse(
        fmt::format("went past the limit of {} requests that are posted and not done", kMostUnfinishedWork));
  if (work.operation == WEIR_WORK_RECEIVE) ++receives_;
  if (work.operation == WEIR_WORK_SEND) ++sends_;
  post(descriptor, work, fetched);
}

std::string ChannelAdapter::problem_with(const weir_work& work) const {
  const Header& header = work.header;
  if (!dma.reaches(work.buffer, work.length)) {
    return fmt::format("posted {} bytes at {:#x}, which are not in memory", work.length, work.buffer);
  }
  if (work.operation == WEIR_WORK_RECEIVE || work.operation == WEIR_WORK_CANCEL) return "";
  if (work.operation == WEIR_WORK_REGISTER) {
    if (!runs_handlers()) return "registered memory for handlers, but has no NIC; use the model nic_host";
    if (header.tag < WEIR_HOST_REGIONS) return "";
    return fmt::format("registered region {}, but a NIC has only regions 0 to {}", header.tag, WEIR_HOST_REGIONS - 1);
  }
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
void ChannelAdapter::complete(std::uint32_t descriptor, const weir_work_outcome& outcome, Picos time) {
  last_completion_ = std::max(last_completion_, time);
  agenda_.at(last_completion_, [this, descriptor, outcome] {
    --unfinished_;
    const Picos written = dma.write(descriptor + offsetof(weir_work, outcome), &outcome, sizeof outcome, now());
    if (quiet_.erase(descriptor) == 0) agenda_.at(written, [this] { update_interrupt(true); });
  });
}

bool is_standing_receive(const weir_work& work) {
  return work.operation == WEIR_WORK_RECEIVE &&
         (work.header.tag == WEIR_FIRST_KERNEL_QUEUE || work.header.destination == WEIR_ETHERNET);
}

std::string describe_receive(const weir_work& work, const Attachment& network) {
  const NodeId source = work.header.source;
  return fmt::format("waits for a message from {} on queue {}",
                     source == WEIR_ANY_NODE ? "any node" : network.name_of(source), work.header.tag);
}

}  // namespace weir
