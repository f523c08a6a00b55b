#include "debug/gdb/inferior.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace weir::gdb {
namespace {

bool is_moved(const NodeCode::Placement& placement) { return placement.bias != 0; }

bool has_handlers(const Environment& environment, const Cpu& cpu) {
  return !cpu.halted() && std::ranges::any_of(environment.code_of(cpu).placements, is_moved);
}

bool run_the_same(const Environment& environment, const Cpu& one, const Cpu& other) {
  const auto same = [](const auto& a, const auto& b) { return a.image == b.image && a.bias == b.bias; };
  return one.isa() == other.isa() &&
         std::ranges::equal(environment.code_of(one).placements, environment.code_of(other).placements, same);
}

void put_handlers_first(const Environment& environment, std::vector<Cpu*>& cores) {
  std::stable_partition(cores.begin(), cores.end(), [&](const Cpu* cpu) { return has_handlers(environment, *cpu); });
}

// In single quotes, unless it needs none. The shell and GDB read them alike.
std::string as_one_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || std::string_view("/._-+").find(c) < 5; };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return word + "'";
}

std::string file_word(const NodeCode::Placement& placement) {
  return as_one_word(std::filesystem::absolute(placement.image->path()).lexically_normal());
}

}  // namespace

std::vector<Cpu*> default_cores(const Environment& environment, std::vector<Cpu*> all) {
  std::erase_if(all, [](const Cpu* cpu) { return cpu->halted(); });
  put_handlers_first(environment, all);
  const Cpu* first = all.empty() ? nullptr : all.front();
  std::erase_if(all, [&](const Cpu* cpu) { return !run_the_same(environment, *first, *cpu); });
  return all;
}

void form_inferiors(Inferiors& inferiors, const Environment& environment, std::vector<Cpu*> cores,
                    Thread::Listener& listener) {
  put_handlers_first(environment, cores);
  unsigned threads = 0;
  for (Cpu* cpu : cores) {
    const auto alike = std::ranges::find_if(inferiors, [&](const Inferior& inferior) {
      return run_the_same(environment, inferior.threads.front().cpu(), *cpu);
    });
    std::vector<NodeCode::Placement> images = environment.code_of(*cpu).placements;
    if (images.empty()) throw InputError("--gdb-core", cpu->path() + " has no program to debug");
    std::stable_partition(images.begin(), images.end(), is_moved);
    const auto id = static_cast<unsigned>(inferiors.size() + 1);
    Inferior& inferior = alike != inferiors.end() ? *alike : inferiors.emplace_back(Inferior{id, std::move(images)});
    inferior.threads.emplace_back(*cpu, inferior, ++threads, listener);
  }
}

// GDB asks where the main file is, and has to be told of the others.
std::string gdb_command(const Inferiors& inferiors, std::uint16_t port) {
  const bool several = inferiors.size() > 1;
  std::string command = "gdb-multiarch " + file_word(inferiors.front().images.front());
  const auto add = [&](const std::string& line) { command += " -ex " + as_one_word(line); };
  for (const Inferior& inferior : inferiors) {
    if (inferior.id != 1) {
      add("add-inferior -exec " + file_word(inferior.images.front()));
      add(fmt::format("inferior {}", inferior.id));
    }
    for (const NodeCode::Placement& placement : std::span(inferior.images).subspan(1)) {
      const std::string offset = is_moved(placement) ? fmt::format(" -o {:#x}", placement.bias) : "";
      add("with confirm off -- add-symbol-file " + file_word(placement) + offset);
    }
    add(inferior.id == 1 ? fmt::format("target {}remote 127.0.0.1:{}", several ? "extended-" : "", port)
                         : fmt::format("attach {}", inferior.id));
  }
  if (several) {
    add("set schedule-multiple on");
    add("inferior 1");
  }
  return command;
}

std::string describe(const Inferior& inferior) {
  const Cpu& first = inferior.threads.front().cpu();
  const std::size_t others = inferior.threads.size() - 1;
  return fmt::format("{}{} (RV{}, {})", first.path(), others == 0 ? "" : fmt::format(" and {} more", others),
                     first.isa().xlen(), inferior.images.front().image->path().filename().string());
}

}  // namespace weir::gdb
