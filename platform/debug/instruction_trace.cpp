#include "debug/instruction_trace.hpp"

#include <deque>
#include <fmt/format.h>

#include "debug/core_choice.hpp"

namespace weir {
namespace {

constexpr const char* kInstructionsFile = "instructions.txt";

// Lists the instructions that one core starts within a window of time.
class CoreTrace final : public iss::Observer {
 public:
  CoreTrace(Cpu& cpu, Environment& environment, Picos from, Picos until);

 private:
  void starting(Place place, const iss::Instruction& instruction) override;
  void retired(Place place, const iss::Instruction& instruction, Place next, const iss::Costs& costs) override;
  void trapped(Place place, const iss::Trap& trap, Place next, const iss::Costs& costs) override;

  bool in_window() const { return from_ <= time_ && time_ < until_; }
  void write(iss::Address pc, const iss::Instruction* instruction, std::string_view effect);

  Cpu& cpu_;
  Environment& environment_;
  const NodeCode& code_;
  std::string name_;
  Picos from_;
  Picos until_;
  Picos time_{0};  // At which the present line starts.
  iss::Instruction started_;
};

CoreTrace::CoreTrace(Cpu& cpu, Environment& environment, Picos from, Picos until)
    : cpu_(cpu),
      environment_(environment),
      code_(environment.code_of(cpu)),
      name_(cpu.path()),
      from_(from),
      until_(until) {
  cpu.observe(*this);
}

void CoreTrace::starting(Place /*place*/, const iss::Instruction& instruction) {
  time_ = cpu_.local_time();
  started_ = instruction;
}

void CoreTrace::retired(Place place, const iss::Instruction& instruction, Place /*next*/, const iss::Costs& /*costs*/) {
  if (!in_window()) return;
  const unsigned rd = instruction.rd;
  write(place.pc, &instruction,
        rd == iss::kSinkRegister ? "-" : fmt::format("{}={:#x}", iss::register_name(rd), cpu_.reg(rd)));
}

void CoreTrace::trapped(Place place, const iss::Trap& trap, Place /*next*/, const iss::Costs& /*costs*/) {
  const bool has_started = !trap.is_interrupt && trap.code != static_cast<unsigned>(iss::Exception::fetch_fault);
  if (!has_started) time_ = cpu_.local_time();
  if (in_window()) write(place.pc, has_started ? &started_ : nullptr, fmt::format("trap: {}", trap.cause()));
}

void CoreTrace::write(iss::Address pc, const iss::Instruction* instruction, std::string_view effect) {
  const ElfImage::Symbol* function = code_.find(pc).function();
  const std::string line =
      fmt::format("{:>10}.{:03}  {}  {:08x}  {:<8}  {:<28}  {:<21}  {}\n", time_ / 1ns, (time_ % 1ns).count(), name_,
                  pc, instruction != nullptr ? fmt::format("{:0{}x}", instruction->bits, 2 * instruction->length) : "-",
                  instruction != nullptr ? iss::disassemble(*instruction, pc) : "-", effect,
                  function != nullptr ? std::string_view(function->name) : "?");
  if (!environment_.outputs().enabled()) {
    std::fputs(line.c_str(), stderr);
    return;
  }
  try {
    environment_.outputs().append(kInstructionsFile, line);
  } catch (const InputError&) {
    environment_.simulation().abandon(std::current_exception());
  }
}

Picos edge_of_window(const char* flag, const std::optional<std::string>& text, Picos otherwise) {
  try {
    return text ? Quantity<Picos>::parse(*text) : otherwise;
  } catch (const InputError& error) {
    throw InputError(flag, error.what());
  }
}

class InstructionTrace final : public Instrument {
 public:
  InstructionTrace(Environment& environment, const DebugOptions& options) : outputs_(environment.outputs()) {
    const Picos from = edge_of_window("--trace-from", options.trace_from, 0ns);
    const Picos until = edge_of_window("--trace-until", options.trace_until, kNever);
    if (until <= from) throw InputError("--trace-until must be later than --trace-from");
    for (Cpu* cpu : cores_matching(environment.simulation(), options.traced_cores, "--trace-instructions"))
      cores_.emplace_back(*cpu, environment, from, until);
  }

  // An empty window gives an empty file.
  void start() override { outputs_.append(kInstructionsFile, ""); }

 private:
  OutputFolder& outputs_;
  std::deque<CoreTrace> cores_;
};

}  // namespace

std::unique_ptr<Instrument> make_instruction_trace(Environment& environment, const DebugOptions& options) {
  return std::make_unique<InstructionTrace>(environment, options);
}

}  // namespace weir
