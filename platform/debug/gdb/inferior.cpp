#include "debug/gdb/inferior.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "debug/all_cores.hpp"
#include "system/node.hpp"

namespace weir::gdb {
namespace {

// Only a handler's image is moved from where it was linked.
bool is_moved(const NodeCode::Placement& placement) { return placement.bias != 0; }

bool has_handlers(const Environment& environment, const Cpu& cpu) {
  return !cpu.halted() && std::ranges::any_of(environment.code_of(cpu).placements, is_moved);
}

bool runs_linux(const Environment& environment, const Cpu& cpu) { return environment.code_of(cpu).system != nullptr; }

// The node that the core is in, if that runs Linux. All its cores may then get more code than they start with.
const Node* linux_host_of(const Environment& environment, const Cpu& cpu) {
  const Node* node = cpu.enclosing<Node>();
  const auto is_linuxs = [&](const Cpu* any) { return runs_linux(environment, *any); };
  return node != nullptr && std::ranges::any_of(all_cores(*node), is_linuxs) ? node : nullptr;
}

bool run_the_same(const Environment& environment, const Cpu& one, const Cpu& other) {
  return one.isa() == other.isa() && environment.code_of(one).placements == environment.code_of(other).placements &&
         linux_host_of(environment, one) == linux_host_of(environment, other);
}

bool has_handler_kernel(const NodeCode& code) {
  return std::ranges::any_of(code.placements, [](const NodeCode::Placement& placement) {
    return placement.image->stamp().value_or(weir_image_stamp{}).kind == WEIR_IMAGE_FIRMWARE;
  });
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

}  // namespace

std::vector<Cpu*> default_cores(const Environment& environment, std::vector<Cpu*> all) {
  std::erase_if(all, [](const Cpu* cpu) { return cpu->halted(); });
  const auto first_linux = std::ranges::find_if(all, [&](const Cpu* cpu) { return runs_linux(environment, *cpu); });
  const Node* host = first_linux != all.end() ? (*first_linux)->enclosing<Node>() : nullptr;
  put_handlers_first(environment, all);
  const Cpu* first = all.empty() ? nullptr : all.front();
  const bool wants_first = host == nullptr || has_handlers(environment, *first);
  std::erase_if(all, [&](const Cpu* cpu) {
    return !(wants_first && run_the_same(environment, *first, *cpu)) &&
           (host == nullptr || cpu->enclosing<Node>() != host);
  });
  return all;
}

void form_inferiors(Inferiors& inferiors, const Environment& environment, std::vector<Cpu*> cores,
                    Thread::Listener& listener) {
  put_handlers_first(environment, cores);
  std::stable_partition(cores.begin(), cores.end(), [&](const Cpu* cpu) { return runs_linux(environment, *cpu); });
  unsigned threads = 0;
  for (Cpu* cpu : cores) {
    const NodeCode& code = environment.code_of(*cpu);
    if (code.system != nullptr) code.system->place_images();
    const auto alike = std::ranges::find_if(inferiors, [&](const Inferior& inferior) {
      return run_the_same(environment, inferior.threads.front().cpu(), *cpu);
    });
    std::vector<NodeCode::Placement> images = code.placements;
    if (images.empty()) throw InputError("--gdb-core", cpu->path() + " has no program to debug");
    std::stable_partition(images.begin(), images.end(), is_moved);
    const auto id = static_cast<unsigned>(inferiors.size() + 1);
    const bool is_linux_hosts = linux_host_of(environment, *cpu) != nullptr;
    const bool runs_handlers = is_moved(images.front()) || (is_linux_hosts && has_handler_kernel(code));
    Inferior& inferior =
        alike != inferiors.end()
            ? *alike
            : inferiors.emplace_back(Inferior{id, code, std::move(images), runs_handlers, is_linux_hosts});
    inferior.threads.emplace_back(*cpu, code.system, inferior, ++threads, listener);
    code.watchers.emplace_back(
        [&inferior](const NodeCode::Placement& /*placement*/) { inferior.has_new_libraries = true; });
  }
}

// GDB asks where the main file is, and has to be told of the others.
std::string gdb_command(const Inferiors& inferiors, std::uint16_t port, SymbolFiles& files) {
  const auto file_word = [&](const NodeCode::Placement& placement) {
    const ElfImage& image = *placement.image;
    // GDB 13 crashes if one file is the main one of an inferior, and is added to another.
    const auto has_it_as_main = [&](const Inferior& any) { return any.images.front().image == &image; };
    const auto is_main = [&](const Inferior& any) { return &any.images.front() == &placement; };
    const bool needs_copy = !image.is_on_disk() || (std::ranges::none_of(inferiors, is_main) &&
                                                    std::ranges::any_of(inferiors, has_it_as_main));
    return as_one_word(needs_copy ? files.copy_of(image) : absolute(image.path()).lexically_normal());
  };
  const bool several = inferiors.size() > 1;
  std::string command = "gdb-multiarch " + file_word(inferiors.front().images.front());
  const auto add = [&](const std::string& line) { command += " -ex " + as_one_word(line); };
  if (std::ranges::any_of(inferiors, &Inferior::may_get_libraries)) {
    add("set breakpoint pending on");
    add("set sysroot");
  }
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

std::string library_list(const Inferior& inferior, SymbolFiles& files) {
  std::string list = "<library-list>";
  for (const NodeCode::Placement& placement : inferior.code.placements) {
    if (std::ranges::count(inferior.images, placement) != 0) continue;
    list += fmt::format(R"(<library name="{}">)", files.copy_of(*placement.image).string());
    for (const ElfImage::Segment& segment : placement.image->segments())
      list += fmt::format(R"(<segment address="{:#x}"/>)", segment.linked_at + placement.bias);
    list += "</library>";
  }
  return list + "</library-list>";
}

std::string describe(const Inferior& inferior) {
  const Cpu& first = inferior.threads.front().cpu();
  const std::size_t others = inferior.threads.size() - 1;
  return fmt::format("{}{} (RV{}, {})", first.path(), others == 0 ? "" : fmt::format(" and {} more", others),
                     first.isa().xlen(), inferior.images.front().image->path().filename().string());
}

}  // namespace weir::gdb
