// Each model gives an answer that cannot be, or with `throws` set throws in its place.
#include <weir/model.hpp>

namespace weir {
namespace {

template <class Interface>
class FaultyModel : public Interface {
 public:
  using Interface::Interface;

 protected:
  template <class Answer>
  Answer wrong(Answer answer) const {
    if (*throws_ == "error") throw std::runtime_error("my bug");
    if (*throws_ == "number") throw 7;  // NOLINT(hicpp-exception-baseclass)
    return answer;
  }

 private:
  Choice throws_{*this, "throws", "nothing", {"nothing", "error", "number", "at_once"}, "What it throws"};
  bool is_built_ = *throws_ != "at_once" ? true : throw std::runtime_error("my bug");
};

struct FaultyDisk final : FaultyModel<Disk> {
  using FaultyModel::FaultyModel;
  Span serve(std::uint64_t /*position*/, std::uint64_t /*bytes*/, Picos start, Direction /*direction*/) override {
    return wrong(*backwards ? Span{start + 1us, start} : Span{});
  }
  Param<bool> backwards{*this, "backwards", false, "Ends before it begins, and not in the past"};
};

struct FaultyArbiter final : FaultyModel<Arbiter> {
  using FaultyModel::FaultyModel;
  std::size_t choose(std::size_t /*resource*/, std::span<const Request> requests) override {
    return wrong(requests.size());
  }
};

struct FaultyReplacement final : FaultyModel<Replacement> {
  using FaultyModel::FaultyModel;
  void prepare(std::size_t /*sets*/, unsigned /*ways*/) override {}
  unsigned victim(std::size_t /*set*/) override { return wrong(2U); }
};

struct FaultyMemory final : FaultyModel<MemoryModel> {
  using FaultyModel::FaultyModel;
  Transfer access(std::uint64_t /*offset*/, std::uint64_t /*bytes*/, bool /*is_write*/, Picos /*when*/) override {
    return wrong(Transfer{});
  }
};

struct FaultyCache final : FaultyModel<Cache> {
  using FaultyModel::FaultyModel;
  Reply access(Request /*request*/, Cycles /*now*/) override { return wrong(Reply{}); }
  iss::SkipRule skip_rule() const override { return {.line_shift = *line_shift}; }
  Param<std::uint32_t> line_shift{*this, "line_shift", 12, "Of its skip rule"};
};

struct FaultyPredictor final : FaultyModel<BranchPredictor> {
  using FaultyModel::FaultyModel;
  bool predict(iss::Address /*pc*/, std::int32_t /*offset*/) const override { return wrong(true); }
};

struct FaultyPipeline final : FaultyModel<Pipeline> {
  using FaultyModel::FaultyModel;
  std::vector<iss::InstructionCost> schedule(std::span<const iss::Instruction> /*block*/) const override {
    return wrong(std::vector<iss::InstructionCost>{});
  }
  std::string signature() const override { return "faulty"; }
  Cycles trap_cycles() const override { return 1; }
};

struct FaultyLink final : FaultyModel<Link> {
  using FaultyModel::FaultyModel;
  Passage pass(const Packet& /*packet*/, Picos /*earliest*/) const override { return wrong(Passage{}); }
};

struct FaultyCrossbar final : FaultyModel<Crossbar> {
  using FaultyModel::FaultyModel;
  bool forward(Packet& /*packet*/, std::size_t /*from*/, std::size_t /*to*/) override { return wrong(false); }
  void room_made() override {}
};

struct FaultyDispatch final : FaultyModel<DispatchUnit> {
  using FaultyModel::FaultyModel;
  void set_entry(std::uint32_t /*handler*/, std::uint32_t /*pc*/) override {}
  std::uint32_t entry(std::uint32_t /*handler*/) const override { return 4; }
  std::optional<std::uint32_t> choose_cpu(const Header& /*header*/, std::span<const CpuLoad> cpus) override {
    return wrong(static_cast<std::uint32_t>(cpus.size()));
  }
};

template <class... Models>
bool register_faulty() {
  (Registration<Models>("faulty", "Makes a mistake"), ...);
  return true;
}

[[maybe_unused]] const bool kFaultyModels =
    register_faulty<FaultyDisk, FaultyArbiter, FaultyReplacement, FaultyMemory, FaultyCache, FaultyPredictor,
                    FaultyPipeline, FaultyLink, FaultyCrossbar, FaultyDispatch>();

}  // namespace
}  // namespace weir
