// The threads of a switch, a NIC or a disk controller are the invocations of its handlers.
#include <fmt/format.h>

#include "active/active_side.hpp"
#include "check/memory_checker.hpp"

namespace weir::check {
namespace {

// After the memory, the shadow has the scratchpad, the teams' lines, and each invocation's message and send buffer.
constexpr std::uint64_t kScratchpadRoom = 1 << 20;
constexpr std::uint64_t kTeamsRoom = std::uint64_t{WEIR_TEAM_BYTES} << 16;

class HandlerChecker final : public MemoryChecker {
 public:
  HandlerChecker(Session& session, const Software& software)
      : MemoryChecker(
            session, software,
            kScratchpadRoom + kTeamsRoom + 2 * std::uint64_t{software.side->mtu()} * software.side->buffer_count()),
        side_(*software.side) {
    // Stacks lie below the images, and are never shared. Nor is anything in the first image's code and constants.
    space_.shared_first = ram().size();
    code_.for_each_now_and_later([this](const NodeCode::Placement& placement) {
      if (const auto end = placement.image->symbol("__code_end"))
        space_.shared_first = std::min(space_.shared_first, *end + placement.bias + space_.memory.to_offset);
      space_.shared_bytes = buffers_ - space_.shared_first;
    });
    scratchpad_ = Window::onto(ram().size(), WEIR_SCRATCHPAD_BASE, kScratchpadRoom + kTeamsRoom);
    side_.make_strand = [this](const Invocation& run) { return std::make_unique<Run>(*this, run); };
    ram().on_write = [this](std::uint64_t offset, std::uint64_t bytes) {
      if (space_.is_shared(offset)) shadow_.change(offset, bytes, Shadow::kUnwritten, 0);
    };
  }

  void last_look() override {
    std::vector<std::uint64_t> pointers;
    const auto add_words = [&](std::span<const std::uint8_t> bytes) {
      for (; bytes.size() >= word_bytes_; bytes = bytes.subspan(word_bytes_))
        std::memcpy(&pointers.emplace_back(), bytes.data(), word_bytes_);
    };
    add_words(side_.scratchpad_contents());
    for (const auto& [address, kept] : side_.kept().all()) add_words(side_.contents_of(kept));
    std::ranges::copy(side_.timers().keys(), std::back_inserter(pointers));
    look_for_lost_buffers(pointers);
    look_for_leaks(space_, space_.shared_first, std::move(pointers));
  }

 private:
  class Run;

  void look_for_lost_buffers(const std::vector<std::uint64_t>& pointers);
  // The offset of the line of the scratchpad that a team or a message has, unless there are too many.
  std::optional<std::uint64_t> line_of(const std::shared_ptr<void>& owner, bool has_turns);
  Run* run_on(std::size_t core) const;
  Thread* thread_on(std::size_t core) override;
  void uses_device(std::size_t core, iss::AccessKind access, std::uint64_t address,
                   std::span<const std::byte> data) override;

  // Invocations that could not have run on another CPU are in the order in which they have it, unless they are
  // preempted. That holds for all on a node with one, for those that were sent to it, and for those that ask which it
  // is, as they must to keep data for each CPU.
  class Run final : public Strand {
   public:
    Thread thread;

    Run(HandlerChecker& checker, const Invocation& run)
        : thread{.space = &checker.space_, .actor = std::make_shared<Actor>()}, checker_(checker), run_(run) {
      Actor& actor = *thread.actor;
      actor.core = &checker.cpu(run.cpu);
      actor.handler = checker.side_.name_of(run.header);
      if (const auto trigger = checker.side_.trigger_of(run)) actor.trigger = *trigger;
      lay_out();
      learns(run.course.lineage.history);
    }

    void starts_after(const Milestone& milestone) override { after_.push_back(milestone.history()); }
    void ends_before(const Milestone& milestone) override { before_.push_back(milestone.history()); }
    SharedHistory history() override { return checker_.history_of(thread); }
    void learns(const SharedHistory& history) override {
      if (history != learnt_) thread.clock.known.join(learnt_ = history, checker_.number_);
    }

    void takes_cpu() override {
      if (std::exchange(has_yielded_, false)) thread.clock.known.join(cpu_order());
      if (std::exchange(has_begun_, true)) return;
      checker_.races_.begin(thread.clock, thread.actor);
      thread.clock.known.join(checker_.started_up_);
      for (const auto& milestone : after_) learns(*milestone);
      if (checker_.core_count() == 1 || run_.header.cpu < WEIR_TEAM_OF(0)) bind();
    }

    void bind() {
      if (!std::exchange(is_bound_, true)) thread.clock.known.join(cpu_order());
    }

    void yields() override {
      has_yielded_ = is_bound_;
      if (is_bound_) checker_.races_.release(thread.clock, cpu_order());
    }

    void sends(std::uint32_t address, std::uint32_t length) override {
      has_yielded_ = false;
      checker_.check_sent(thread, checker_.cpu(run_.cpu).pc(), address, length);
      if (length != 0 && send_buffer().contains(address)) spoil_send_buffer();
    }

    void receives_in_send_buffer(std::uint32_t length) override {
      checker_.shadow_.fill(send_buffer().offset(), length, 0);
    }

    void returns() override {
      if (is_bound_) checker_.races_.release(thread.clock, cpu_order());
      if (run_.is_startup()) checker_.races_.release(thread.clock, checker_.started_up_);
      const SharedHistory all = before_.empty() ? nullptr : history();
      for (const auto& milestone : before_) *milestone = joined(*milestone, all);
      checker_.races_.end(thread.clock);
    }

    std::shared_ptr<const Trigger> trigger() const override {
      if (thread.actor->trigger.node == nullptr) return nullptr;
      return {thread.actor, &thread.actor->trigger};
    }

   private:
    VectorClock& cpu_order() const { return checker_.cpu_orders_[run_.cpu]; }
    const Window& send_buffer() const { return thread.devices[1]; }
    void spoil_send_buffer() const {
      checker_.shadow_.fill(send_buffer().offset(), send_buffer().bytes, Shadow::kUnwritten);
    }

    void lay_out() {
      const std::uint64_t mtu = checker_.side_.mtu();
      const std::uint64_t own = checker_.buffers_ + 2 * mtu * run_.number;
      const std::uint64_t scratchpad = checker_.scratchpad_.offset();
      const bool is_in_team = team_size(run_.header) > 1;
      const std::optional<std::uint64_t> line = run_.message ? checker_.line_of(run_.message, false)
                                                : is_in_team ? checker_.line_of(run_.team, true)
                                                             : std::nullopt;
      thread.devices = {Window::onto(own, WEIR_ARGS_BASE, mtu), Window::onto(own + mtu, WEIR_SEND_BASE, mtu),
                        Window::onto(scratchpad, WEIR_SCRATCHPAD_BASE, kScratchpadRoom),
                        line ? Window::onto(*line, WEIR_TEAM_BASE, WEIR_TEAM_BYTES) : Window()};
      thread.devices_end = WEIR_KEPT_BASE;
      checker_.shadow_.fill(own, mtu, 0);
      spoil_send_buffer();
    }

    HandlerChecker& checker_;
    const Invocation& run_;
    std::vector<std::shared_ptr<SharedHistory>> after_;
    std::vector<std::shared_ptr<SharedHistory>> before_;
    SharedHistory learnt_;  // the latest
    bool has_begun_ = false;
    bool is_bound_ = false;
    bool has_yielded_ = false;
  };

  ActiveSide& side_;
  AddressSpace space_{all_of_ram(), {shadow_, word_bytes_}};
  const std::uint64_t buffers_ = ram().size() + kScratchpadRoom + kTeamsRoom;
  std::vector<VectorClock> cpu_orders_{core_count()};
  VectorClock started_up_;
  std::map<std::weak_ptr<void>, std::uint64_t, std::owner_less<>> lines_;
  std::vector<std::uint64_t> free_lines_;
  std::uint64_t lines_made_ = 0;
};

std::optional<std::uint64_t> HandlerChecker::line_of(const std::shared_ptr<void>& owner, bool has_turns) {
  if (const auto known = lines_.find(owner); known != lines_.end()) return known->second;
  if (free_lines_.empty()) {
    std::erase_if(lines_, [this](const auto& line) {
      if (line.first.expired()) free_lines_.push_back(line.second);
      return line.first.expired();
    });
    // With as many free as in use, such a search is rare.
    while (free_lines_.size() <= lines_.size() && lines_made_ < kTeamsRoom / WEIR_TEAM_BYTES)
      free_lines_.push_back(scratchpad_.offset() + kScratchpadRoom + lines_made_++ * WEIR_TEAM_BYTES);
  }
  if (free_lines_.empty()) return {};
  const std::uint64_t line = lines_[owner] = free_lines_.back();
  free_lines_.pop_back();
  shadow_.fill(line, WEIR_TEAM_BYTES, 0);
  races_.forget(line, WEIR_TEAM_BYTES);
  if (has_turns) sync_at(line).is_open = true;
  return line;
}

// A kept buffer is in use while any word of the images' memory points into it.
void HandlerChecker::look_for_lost_buffers(const std::vector<std::uint64_t>& pointers) {
  std::set<std::uint64_t> lost;
  for (const auto& [address, kept] : side_.kept().all()) lost.insert(address);
  if (lost.empty()) return;
  const auto follow = [&](std::uint32_t word) { lost.erase(KeptBuffers::start_of(word)); };
  std::ranges::for_each(pointers, follow);
  for (const std::uint64_t page : shadow_.used_pages()) {
    const std::uint64_t end = std::min(page + Shadow::kPageBytes, ram().size());
    for (std::uint64_t offset = std::max(page, space_.shared_first); offset < end; offset += 4)
      follow(peek<std::uint32_t>(offset));
  }
  if (lost.empty()) return;
  report({{&node_, fmt::format("buffer leak: nothing points to {} of the buffers from weir_keep() at the end; call "
                               "weir_discard() or weir_forward_kept() for each",
                               lost.size())}});
}

HandlerChecker::Run* HandlerChecker::run_on(std::size_t core) const {
  const Invocation* run = cpu(core).in_user_mode() ? side_.current(core) : nullptr;
  return run != nullptr ? static_cast<Run*>(run->strand.get()) : nullptr;
}

Thread* HandlerChecker::thread_on(std::size_t core) {
  Run* run = run_on(core);
  return run != nullptr ? &run->thread : nullptr;
}

void HandlerChecker::uses_device(std::size_t core, iss::AccessKind /*access*/, std::uint64_t address,
                                 std::span<const std::byte> /*data*/) {
  if (Run* run = address == WEIR_HANDLER_BASE + WEIR_HANDLER_CPU ? run_on(core) : nullptr) run->bind();
}

}  // namespace

std::unique_ptr<MemoryChecker> check_handlers(Session& session, const Software& software) {
  return std::make_unique<HandlerChecker>(session, software);
}

}  // namespace weir::check
