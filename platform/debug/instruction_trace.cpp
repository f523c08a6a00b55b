#include "debug/instruction_trace.hpp"

#include <deque>
#include <fmt/format.h>

#include "debug/core_choice.hpp"
#include "debug/streamed_file.hpp"
#include "debug/window.hpp"

namespace weir {
namespace {

// Lists the instructions that one core starts within the window.
class CoreTrace final : public iss::Observer {
 public:
  // Without a file, it writes to standard error.
  CoreTrace(Cpu& cpu, const NodeCode& code, TimeWindow window, StreamedFile* file)
      : cpu_(cpu), code_(code), name_(cpu.path()), window_(window), file_(file) {
    if (code.system != nullptr) code.system->place_images();
    cpu.observe(*this);
  }

 private:
  void starting(Place /*place*/, const iss::Instruction& instruction) override {
    time_ = cpu_.local_time();
    started_ = instruction;
  }

  void retired(Place place, const iss::Instruction& instruction, Place /*next*/, const iss::Costs& /*costs*/) override {
    if (!in_window()) return;
    const unsigned rd = instruction.rd;
    write(place.pc, &instruction,
          rd == iss::kSinkRegister ? "-" : fmt::format("{}={:#x}", iss::register_name(rd), cpu_.reg(rd)));
  }

  void trapped(Place place, const iss::Trap& trap, Place /*next*/, const iss::Costs& /*costs*/) override {
    const bool has_started = !trap.is_interrupt && trap.code != static_cast<unsigned>(iss::Exception::fetch_fault);
    if (!has_started) time_ = cpu_.local_time();
    if (in_window()) write(place.pc, has_started ? &started_ : nullptr, fmt::format("trap: {}", trap.cause()));
  }

  bool in_window() const { return window_.overlaps(time_, time_); }

  void write(iss::Address pc, const iss::Instruction* instruction, std::string_view effect) const {
    const CodePlace place = code_.find(pc);
    const std::string name = place.function() != nullptr ? place.function()->name : place.label();
    const std::string line = fmt::format(
        "{:>10}.{:03}  {}  {:08x}  {:<8}  {:<28}  {:<21}  {}\n", time_ / 1ns, (time_ % 1ns).count(), name_, pc,
        instruction != nullptr ? fmt::format("{:0{}x}", instruction->bits, 2 * instruction->length) : "-",
        instruction != nullptr ? iss::disassemble(*instruction, pc) : "-", effect, name.empty() ? "?" : name);
    if (file_ != nullptr) return file_->append(line);
    std::fputs(line.c_str(), stderr);
  }

  Cpu& cpu_;
  const NodeCode& code_;
  std::string name_;
  TimeWindow window_;
  StreamedFile* file_;
  Picos time_{0};  // At which the present line starts.
  iss::Instruction started_;
};

class InstructionTrace final : public Instrument {
 public:
  InstructionTrace(Environment& environment, const DebugOptions& options) : file_(environment, "instructions.txt") {
    const TimeWindow window(options);
    for (Cpu* cpu : cores_matching(environment.simulation(), options.traced_cores, "--trace-instructions"))
      cores_.emplace_back(*cpu, environment.code_of(*cpu), window, environment.outputs().enabled() ? &file_ : nullptr);
  }

  // So that an empty window gives an empty file.
  void start() override { file_.append(""); }

 private:
  StreamedFile file_;
  std::deque<CoreTrace> cores_;
};

}  // namespace

std::unique_ptr<Instrument> make_instruction_trace(Environment& environment, const DebugOptions& options) {
  return std::make_unique<InstructionTrace>(environment, options);
}

}  // namespace weir
