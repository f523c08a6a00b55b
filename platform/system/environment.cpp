#include "system/environment.hpp"

#include <fmt/format.h>

#include "config/paths.hpp"
#include "config/sha256.hpp"
#include "cpu/cpu.hpp"
#include "cpu/trap_text.hpp"
#include "plugins/plugins.hpp"
#include "system/node.hpp"

namespace weir {

namespace {

// Named by file, not by path, so that a result does not depend on where things are.
void add_hash(Hashes& hashes, const std::string& file, const std::string& hash) {
  std::string name = file;
  for (int copy = 2; hashes.try_emplace(name, hash).first->second != hash; ++copy)
    name = fmt::format("{} ({})", file, copy);
}

}  // namespace

Environment::Environment(Simulation& simulation, std::optional<std::filesystem::path> output_folder, bool private_files)
    : simulation_(simulation),
      measurement_(simulation),
      outputs_(std::move(output_folder)),
      guest_files_(simulation, outputs_, private_files) {
  outputs_.protect("/dev/stdin");
}

const ElfImage& Environment::image(const Value& path) {
  std::unique_ptr<ElfImage>& image = images_[resolve(path)];
  if (!image) {
    image = std::make_unique<ElfImage>(path);
    images_in_order_.push_back(image.get());
  }
  return *image;
}

Hashes Environment::image_hashes() const {
  Hashes hashes;
  for (const ElfImage* image : images_in_order_) add_hash(hashes, image->path().filename(), image->sha256());
  for (const Plugin& plugin : loaded_plugins()) add_hash(hashes, plugin.path.filename(), plugin.sha256);
  return hashes;
}

Hashes Environment::input_hashes() const {
  Hashes hashes;
  for (const auto& [name, path] : data_files()) {
    const bool is_image = images_.contains(path) || std::ranges::count(loaded_plugins(), absolute(path), &Plugin::path);
    if (!is_image) add_hash(hashes, name, sha256_of_file(path).value_or("unreadable"));
  }
  return hashes;
}

void Environment::place(const Component& node, const ElfImage& image, std::int64_t bias) {
  code_[node.path()].add({&image, bias});
}

void Environment::follow_paging(Cpu& cpu) {
  code_[cpu.path()] = {code_of(cpu).placements, [&cpu](std::uint64_t pc) { return cpu.physical_address(pc); }};
}

NodeCode& Environment::give_code_to(const Cpu& cpu, LinuxView& system) {
  return code_[cpu.path()] = {.system = &system};
}

const NodeCode& Environment::code_of(const Component& block) const {
  static const NodeCode kNone;
  for (std::string path = block.path();; path.resize(path.rfind('.'))) {
    if (const auto code = code_.find(path); code != code_.end()) return code->second;
    if (path.find('.') == std::string::npos) return kNone;
  }
}

std::optional<HandlerRun> Environment::run_of(const Finding& finding) const {
  for (const Component* block = finding.who; block != nullptr; block = block->config().parent()) {
    const auto finder = finders_.find(block);
    if (auto run = finder != finders_.end() ? finder->second(finding) : std::nullopt) return run;
  }
  return {};
}

std::shared_ptr<const Trigger> Environment::trigger_of(const Finding& finding) const {
  if (finding.past) return finding.past->trigger;
  const std::optional<HandlerRun> run = run_of(finding);
  return run ? run->trigger : nullptr;
}

ReportLine Environment::describe(const Finding& finding) const {
  if (finding.who == nullptr) return {"", finding.what, {}};
  ReportLine line{finding.who->path(), finding.what, {}};
  const NodeCode& code = code_of(*finding.who);
  if (finding.past) return {line.who, line.what, backtrace_of(code, line.who, *finding.past)};
  if (const std::optional<HandlerRun> run = run_of(finding))
    return {line.who, line.what, backtrace_of(code, *run, finding.pc)};
  // Reading through the core's bus changes nothing.
  auto* cpu = const_cast<Cpu*>(dynamic_cast<const Cpu*>(finding.who));
  if (cpu != nullptr && finding.pc) line.backtrace = backtrace_of(code, *cpu, *finding.pc);
  return line;
}

void Environment::finish(Picos time) {
  measurement_.finish(time);
  for (const auto& action : at_end_) action();
  guest_files_.hand_over();
}

void Environment::program_exited(const Component& who, int code, const Cpu* cpu) {
  if (simulation_.ended()) return;
  const auto* node = dynamic_cast<const Node*>(&who);
  if (node == nullptr || node->exit_ends_program()) --programs_running_;
  exit_code_ = code;
  if (code != 0) {
    // After a return from main, there is nothing of the user's left to show.
    std::vector<Finding> findings;
    if (cpu != nullptr) {
      findings.push_back({cpu, "gave up", cpu->pc()});
      // The program's own trap handler may have ended it.
      const iss::Trap& trap = const_cast<Cpu*>(cpu)->hart().last_trap();
      if (const std::string advice = missing_extension(*cpu, trap); !advice.empty())
        suspect("The last trap was for an illegal instruction: " + advice);
    }
    std::erase_if(findings, [&](const Finding& finding) {
      const Backtrace trace = describe(finding).backtrace;
      const auto is_programs = [](const Backtrace::Row& row) { return row.is_users || row.function == "main"; };
      return !trace.is_crash && std::ranges::none_of(trace.rows, is_programs);
    });
    simulation_.end(Status::failed, fmt::format("the program on {} returned {}", who.path(), code), findings);
  }
  programs_done_ = programs_running_ == 0;
  count_handlers(0);
}

void Environment::count_handlers(int change) {
  handlers_running_ += change;
  if (programs_done_ && handlers_running_ == 0) simulation_.end(Status::ok);
}

}  // namespace weir
