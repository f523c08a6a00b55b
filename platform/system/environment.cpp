#include "system/environment.hpp"

#include <fmt/format.h>

#include "config/paths.hpp"
#include "cpu/cpu.hpp"
#include "plugins/plugins.hpp"
#include "system/node.hpp"

namespace weir {

const ElfImage& Environment::image(const Value& path) {
  std::unique_ptr<ElfImage>& image = images_[resolve(path)];
  if (!image) {
    image = std::make_unique<ElfImage>(path);
    images_in_order_.push_back(image.get());
    outputs_.protect(image->path());
  }
  return *image;
}

// Named by file, not by path, so that a result does not depend on where things are installed.
std::map<std::string, std::string> Environment::image_hashes() const {
  std::map<std::string, std::string> hashes;
  const auto add = [&](const std::filesystem::path& path, const std::string& hash) {
    const std::string file = path.filename().string();
    std::string name = file;
    for (int copy = 2; hashes.try_emplace(name, hash).first->second != hash; ++copy)
      name = fmt::format("{} ({})", file, copy);
  };
  for (const ElfImage* image : images_in_order_) add(image->path(), image->sha256());
  for (const Plugin& plugin : loaded_plugins()) add(plugin.path, plugin.sha256);
  return hashes;
}

void Environment::place(const Component& node, const ElfImage& image, std::int64_t bias) {
  code_[node.path()].placements.push_back({&image, bias});
}

const NodeCode& Environment::code_of(const Component& block) const {
  static const NodeCode kNone;
  for (std::string path = block.path();; path.resize(path.rfind('.'))) {
    if (const auto code = code_.find(path); code != code_.end()) return code->second;
    if (path.find('.') == std::string::npos) return kNone;
  }
}

ReportLine Environment::describe(const Finding& finding) const {
  if (finding.who == nullptr) return {"", finding.what, {}};
  ReportLine line{finding.who->path(), finding.what, {}};
  const NodeCode& code = code_of(*finding.who);
  for (const Component* block = finding.who; block != nullptr; block = block->config().parent()) {
    const auto finder = finders_.find(block);
    if (const auto run = finder != finders_.end() ? finder->second(finding) : std::nullopt) {
      line.backtrace = backtrace_of(code, *run, finding.pc);
      return line;
    }
  }
  // Reading through the core's bus changes nothing.
  auto* cpu = const_cast<Cpu*>(dynamic_cast<const Cpu*>(finding.who));
  if (cpu != nullptr && finding.pc) line.backtrace = backtrace_of(code, *cpu, *finding.pc);
  return line;
}

void Environment::finish(Picos time) {
  measurement_.finish(time);
  for (const auto& action : at_end_) action();
}

void Environment::program_exited(const Component& who, int code, const Cpu* cpu) {
  if (simulation_.ended()) return;
  const auto* node = dynamic_cast<const Node*>(&who);
  if (node == nullptr || node->exit_ends_program()) --programs_running_;
  exit_code_ = code;
  if (code != 0) {
    // After a return from main, there is nothing of the user's left to show.
    std::vector<Finding> findings;
    if (cpu != nullptr) findings.push_back({cpu, "gave up", cpu->pc()});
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
