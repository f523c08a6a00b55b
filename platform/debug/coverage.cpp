#include "debug/coverage.hpp"

#include "debug/all_cores.hpp"
#include "debug/coverage_counts.hpp"

namespace weir {
namespace {

class InstructionCounter final : public iss::Observer {
 public:
  explicit InstructionCounter(bool runs_linux) : runs_linux_(runs_linux) {}

  // A module may take the place of an earlier one.
  void add(ImageCounts& image, std::int64_t bias) {
    for (auto& [address, counts] : image.sections())
      sections_.insert(runs_linux_ ? sections_.begin() : sections_.end(), {address + bias, counts});
  }

 private:
  struct Placed {
    std::uint64_t address;
    std::span<ImageCounts::Count> counts;
  };

  bool needs_all() const override { return !runs_linux_; }
  bool needs(iss::AddressRange code) const override {
    return std::ranges::any_of(sections_, [&](const Placed& section) {
      return code.overlaps(iss::AddressRange::of(section.address, 2 * section.counts.size()));
    });
  }

  void retired(Place place, const iss::Instruction& instruction, Place next, const iss::Costs& /*costs*/) override {
    count(place.pc, next.pc != place.pc + instruction.length);
  }

  // An instruction that traps has been reached, and one that is interrupted has not.
  void trapped(Place place, const iss::Trap& trap, Place /*next*/, const iss::Costs& /*costs*/) override {
    if (!trap.is_interrupt) count(place.pc, false);
  }

  void count(std::uint64_t pc, bool jumped) {
    for (const auto& [address, counts] : sections_) {
      const std::uint64_t index = (pc - address) / 2;
      if (index >= counts.size()) continue;
      ++counts[index].ran;
      counts[index].jumped += jumped ? 1 : 0;
      return;
    }
  }

  bool runs_linux_;
  std::vector<Placed> sections_;
};

class CoverageInstrument final : public Instrument {
 public:
  explicit CoverageInstrument(Environment& environment) : outputs_(environment.outputs()) {
    for (Cpu* cpu : all_cores(environment.simulation())) {
      const NodeCode& code = environment.code_of(*cpu);
      InstructionCounter& counter = counters_.emplace_back(code.system != nullptr);
      cpu->observe(counter);
      if (code.system != nullptr) code.system->place_images();
      code.for_each_now_and_later([this, cpu, &code, &counter](const NodeCode::Placement& placement) {
        // Of Linux, only the modules count.
        if (code.system != nullptr && placement == code.placements.front()) return;
        counter.add(counts_of(*placement.image), placement.bias);
        cpu->fall_back();
        cpu->hart().reconsider_observers();
      });
    }
  }

  void finish(const RunRecord& /*record*/) override {
    tracefile_ = make_tracefile(images_);
    outputs_.append("coverage.info", tracefile_.text);
  }

  std::string summary() const override { return "\nCoverage: " + tracefile_.summary + "\n"; }

 private:
  ImageCounts& counts_of(const ElfImage& image) {
    const auto known =
        std::ranges::find_if(images_, [&](const ImageCounts& counts) { return &counts.image() == &image; });
    return known != images_.end() ? *known : images_.emplace_back(image);
  }

  OutputFolder& outputs_;
  std::deque<ImageCounts> images_;
  std::deque<InstructionCounter> counters_;
  Tracefile tracefile_;
};

}  // namespace

std::unique_ptr<Instrument> make_coverage(System& system) {
  return std::make_unique<CoverageInstrument>(system.environment());
}

}  // namespace weir
