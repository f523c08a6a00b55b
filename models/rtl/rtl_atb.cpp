#include "active/atb.hpp"
#include "rtl/rtl_block.hpp"

namespace weir::rtl {
namespace {

class RtlAtb final : public RtlBlock<Atb, 4> {
 public:
  RtlAtb(const sc_module_name& name, const Config& config, DesignFactory factory)
      : RtlBlock(name, config, factory, {"cmd_first", "cmd_count", "cmd_block", "cmd_buffer"}) {
    rtl_.reset("entries", entries());
  }

  std::optional<Slots> find_free(std::uint32_t count) override {
    command(kFind, {0, count, 0, 0});
    if (rsp_found_.get() == 0) {
      check(count > entries() || any_reserved({0, entries()}), "found no {} free slots, but all {} are", count,
            entries());
      return std::nullopt;
    }
    const Slots slots{rsp_first_.get(), count};
    const std::uint64_t last = std::uint64_t{slots.first} + count - 1;
    const bool good =
        check(last < entries(), "offered slots {} to {}, but has only {}", slots.first, last, entries()) &&
        check(!any_reserved(slots), "offered slots {} to {}, which are not all free", slots.first, last);
    return good ? std::optional(slots) : std::nullopt;
  }

  void set_reserved(Slots slots, bool reserved) override {
    command(reserved ? kReserve : kUnreserve, {slots.first, slots.count, 0, 0});
    std::fill_n(reserved_.begin() + slots.first, slots.count, reserved);
  }

  void map(Slots slots, std::uint32_t block, std::uint32_t buffer) override {
    command(kMap, {slots.first, slots.count, block, buffer});
    mapped_[{slots.first, block}] = buffer;
    ++mappings_;
  }

  std::optional<std::uint32_t> translate(Slots slots, std::uint32_t block) const override {
    present({{read_first_, slots.first}, {read_count_, slots.count}, {read_block_, block}});
    const auto answer = read_hit_.get() != 0 ? std::optional(read_buffer_.get()) : std::nullopt;
    const auto found = mapped_.find({slots.first, block});
    const auto given = found != mapped_.end() ? std::optional(found->second) : std::nullopt;
    if (answer == given) return answer;
    check(false, "translated block {} to {}, but it is mapped to {}", block, describe(answer), describe(given));
    return given;
  }

  void unmap(Slots slots, std::uint32_t block) override {
    command(kUnmap, {slots.first, slots.count, block, 0});
    mapped_.erase({slots.first, block});
  }

 private:
  enum Op { kFind, kReserve, kUnreserve, kMap, kUnmap };

  static std::string describe(std::optional<std::uint32_t> buffer) {
    return buffer ? fmt::format("buffer {}", *buffer) : "nothing";
  }

  bool any_reserved(Slots slots) const {
    const auto run = std::span(reserved_).subspan(slots.first, slots.count);
    return std::ranges::find(run, 1) != run.end();
  }

  Pin rsp_found_ = rtl_.pin("rsp_found");
  Pin rsp_first_ = rtl_.pin("rsp_first");
  Pin read_first_ = rtl_.pin("read_first");
  Pin read_count_ = rtl_.pin("read_count");
  Pin read_block_ = rtl_.pin("read_block");
  Pin read_hit_ = rtl_.pin("read_hit");
  Pin read_buffer_ = rtl_.pin("read_buffer");

  std::vector<std::uint8_t> reserved_ = std::vector<std::uint8_t>(entries());
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> mapped_;  // by first slot and block
};

}  // namespace

std::unique_ptr<Component> make_atb(const Config& config, DesignFactory factory) {
  return make<RtlAtb>(config, factory);
}

}  // namespace weir::rtl
