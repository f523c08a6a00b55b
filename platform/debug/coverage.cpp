#include "debug/coverage.hpp"

#include "debug/all_cores.hpp"
#include "debug/coverage_counts.hpp"

namespace weir {
namespace {

class InstructionCounter final : public iss::Observer {
 public:
  void add(ImageCounts& image, std::int64_t bias) {
    for (auto& [address, counts] : image.sections()) sections_.push_back({address + bias, counts});
  }

 private:
  struct Placed {
    std::uint64_t address;
    std::span<ImageCounts::Count> counts;
  };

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

  std::vector<Placed> sections_;
};

class CoverageInstrument final : public Instrument {
 public:
  explicit CoverageInstrument(Environment& environment) : outputs_(environment.outputs()) {
    for (Cpu* cpu : all_cores(environment.simulation())) {
      InstructionCounter& counter = counters_.emplace_back();
      for (const auto& [image, bias] : environment.code_of(*cpu).placements) counter.add(counts_of(*image), bias);
      cpu->observe(counter);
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
