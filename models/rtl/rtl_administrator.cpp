#include "active/administrator.hpp"
#include "rtl/rtl_block.hpp"

namespace weir::rtl {
namespace {

class RtlAdministrator final : public RtlBlock<BufferAdministrator, 2> {
 public:
  RtlAdministrator(const sc_module_name& name, const Config& config, DesignFactory factory)
      : RtlBlock(name, config, factory, {"cmd_count", "cmd_buffer"}) {}

  void reset(std::uint32_t buffers) override {
    held_.assign(buffers, 0);
    left_ = buffers;
    rtl_.reset("buffers", buffers);
  }

  std::uint32_t unreserved() const override {
    const std::uint32_t count = unreserved_.get();
    return check(count == left_, "says that {} buffers are unreserved, but {} are", count, left_) ? count : left_;
  }

  void reserve(std::uint32_t count) override {
    command(kReserve, {count, 0});
    left_ -= count;
  }

  void unreserve(std::uint32_t count) override {
    command(kUnreserve, {count, 0});
    left_ += count;
  }

  std::uint32_t allocate() override {
    command(kAllocate, {});
    std::uint32_t buffer = rsp_buffer_.get();
    if (!check(buffer < held_.size(), "allocated buffer {}, but there are only {}", buffer, held_.size()) ||
        !check(held_[buffer] == 0, "allocated buffer {}, which is in use", buffer)) {
      buffer = std::min_element(held_.begin(), held_.end()) - held_.begin();
    }
    held_[buffer] = 1;
    ++allocations_;
    return buffer;
  }

  void retain(std::uint32_t buffer) override {
    command(kRetain, {0, buffer});
    ++held_[buffer];
  }

  bool release(std::uint32_t buffer) override {
    command(kRelease, {0, buffer});
    const bool freed = rsp_freed_.get() != 0;
    const std::uint32_t left = --held_[buffer];
    return check(freed == (left == 0), "{} buffer {}, which has {} references", freed ? "freed" : "kept", buffer, left)
               ? freed
               : left == 0;
  }

  std::uint32_t references(std::uint32_t buffer) const override {
    present({{read_buffer_, buffer}});
    const std::uint32_t count = read_references_.get();
    return check(count == held_[buffer], "says that buffer {} has {} references, but it has {}", buffer, count,
                 held_[buffer])
               ? count
               : held_[buffer];
  }

 private:
  enum Op { kReserve, kUnreserve, kAllocate, kRetain, kRelease };

  Pin rsp_buffer_ = rtl_.pin("rsp_buffer");
  Pin rsp_freed_ = rtl_.pin("rsp_freed");
  Pin unreserved_ = rtl_.pin("unreserved");
  Pin read_buffer_ = rtl_.pin("read_buffer");
  Pin read_references_ = rtl_.pin("read_references");

  std::vector<std::uint16_t> held_;
  std::uint32_t left_ = 0;
};

}  // namespace

std::unique_ptr<Component> make_administrator(const Config& config, DesignFactory factory) {
  return make<RtlAdministrator>(config, factory);
}

}  // namespace weir::rtl
