#include <array>
#include <elf.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fstream>

#include <weir/abi/boot.h>

#include "bus/bus.hpp"
#include "config/paths.hpp"
#include "devices/clint/clint.hpp"
#include "host_io/host_link.hpp"
#include "system/computer/node_devices.hpp"
#include "system/node.hpp"

namespace weir {
namespace {

// The cores are built before the program is loaded, and loading reports whatever is wrong with the file.
bool looks_like_rv32(const PathParam& program) {
  std::error_code ignored;
  if (program.empty() || !std::filesystem::is_regular_file(resolve(*program), ignored)) return false;
  std::array<char, EI_NIDENT> identity{};
  std::ifstream(resolve(*program), std::ios::binary).read(identity.data(), identity.size());
  return identity[EI_CLASS] == ELFCLASS32;
}

const Presets& every_extension(bool rv32) {
  constexpr Origin kWhy = assumed("all that Weir has, at the program's width");
  static const Presets kRv32{{"isa", "rv32gc_zba_zbb_zawrs", kWhy}};
  static const Presets kRv64{{"isa", "rv64gc_zba_zbb_zawrs", kWhy}};
  return rv32 ? kRv32 : kRv64;
}

// picolibc 1.8 makes up argv[0], as `weir cc` does. Debian 13's, whose link script has the second symbol, takes the
// command line's first word for it.
bool reads_its_name(const ElfImage& image) {
  return !image.is_stamped() && image.symbol("sys_semihost_get_cmdline") && image.symbol("__bothinit_array_start");
}

std::string as_one_word(const std::string& text) {
  std::string word = "\"";
  for (const char character : text) word.append(character == '"' ? 2 : 1, character);
  return word + '"';
}

// A computer on its own, with RAM and a CLINT where QEMU's virt machine has them.
class MachineNode final : public Node {
 public:
  MachineNode(const sc_module_name& name, const Config& config) : Node(name, config) {
    timeline().keep_in_order();  // for semihosting and HTIF
    const Presets& isa = every_extension(looks_like_rv32(program_));
    for (std::uint32_t id = 0; id < *cpu_count_; ++id) {
      // Of two presets, the one applied first wins.
      Cpu& cpu = *cpus_.emplace_back(make<Cpu>(child(fmt::format("cpu{}", id)).with(isa).with(core_kind()), id));
      Bus& bus = buses_.emplace_back(fmt::format("bus{}", id));
      cpu.socket.bind(bus.in);
      bus.map(kRamBase, ram_->size(), ram_->add_port());
      bus.map(kClintBase, Clint::kSize, clint_->attach(cpu));
      devices_.add_core(cpu, bus);
    }
    devices_.build(NodeDevices::Cores::run_programs);
  }

  void load(Environment& environment) override {
    if (program_.empty()) program_.reject("a machine needs a program to run");
    const ElfImage& image = environment.image(*program_);
    if (image.is_stamped()) image.check_stamp(WEIR_IMAGE_BARE);
    image.load(*ram_, kRamBase, ram_->size());
    environment.place(*this, image);
    environment.program_started();
    host_.emplace(*this, environment, HostLink::Program{image, *ram_, kRamBase, command_line(image)},
                  sandbox(environment));
    std::vector<const Component*> measured;
    for (std::uint32_t id = 0; id < cpus_.size(); ++id) {
      Cpu& cpu = *cpus_[id];
      image.check_runs_on(cpu);
      host_->connect(cpu);
      cpu.set_reg(kHartIdRegister, id);
      cpu.start(image.entry());
      measured.push_back(&cpu);
    }
    environment.measurement().add_host(std::move(measured), nullptr);
  }

 private:
  static constexpr std::uint64_t kRamBase = 0x8000'0000;
  static constexpr std::uint64_t kClintBase = 0x200'0000;
  static constexpr unsigned kHartIdRegister = 10;  // a0, as the boot code of QEMU and Spike leaves it

  const Presets& core_kind() const {
    if (*timing_ == "none") return untimed_core();
    return *timing_ == "host" ? host_core() : embedded_core();
  }

  // The start-up code of `weir cc` knows quotes, and picolibc's does not.
  std::string command_line(const ElfImage& image) const {
    std::vector<std::string> words;
    if (reads_its_name(image)) words.emplace_back("program-name");
    for (const Value& arg : *args_) words.push_back(image.is_stamped() ? as_one_word(arg.text) : arg.text);
    return fmt::format("{}", fmt::join(words, " "));
  }

  Sandbox sandbox(Environment& environment) const {
    std::vector<std::filesystem::path> folders{"."};
    for (const Value& folder : *folders_) {
      std::error_code ignored;
      folders.push_back(resolve(folder));
      if (!is_directory(folders.back(), ignored)) folders_.reject(fmt::format("'{}' is not a folder", folder.text));
    }
    return {environment.guest_files(), folders, [this](const std::filesystem::path& refused) {
              fmt::print(stderr, "{}: the program may not use '{}'; --set {}.folders={} allows it\n", path(),
                         refused.string(), path(), refused.parent_path().string());
            }};
  }

  PathParam program_{*this, "program", "", "The ELF file to run"};
  ListParam args_{*this, "args", ListParam::Of::texts, "The program's arguments"};
  ListParam folders_{*this, "folders", ListParam::Of::paths, "Where it may use files, besides the working directory"};
  Choice timing_{*this, "timing", "none", {"none", "embedded", "host"}, "The kind of core"};
  Param<std::uint32_t> cpu_count_{*this, "cpus", 1, "Harts; all start at the entry point", {}, {{1, 64}}};

  std::unique_ptr<Ram> ram_ = make<Ram>(child("memory"));
  std::unique_ptr<Clint> clint_ = make<Clint>(child("clint"));
  std::vector<std::unique_ptr<Cpu>> cpus_;
  std::deque<Bus> buses_;
  NodeDevices devices_{*this};
  std::optional<HostLink> host_;
};

const Registration<MachineNode> kMachineNode{"machine", "A bare computer with semihosting and HTIF, as in weir exec"};

}  // namespace
}  // namespace weir
