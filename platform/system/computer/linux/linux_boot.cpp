#include "system/computer/linux/linux_boot.hpp"

#include <arpa/inet.h>
#include <elf.h>
#include <fmt/ranges.h>
#include <regex>
#include <sys/ioctl.h>

#include "base/text.hpp"
#include "system/computer/linux/device_tree.hpp"

namespace weir {
namespace {

using Mode = LinuxGuest::Mode;

// OpenSBI comes before it.
constexpr std::uint64_t kKernelBase = WEIR_RAM_BASE + (2 << 20);
// At the top of memory. OpenSBI adds to the device tree.
constexpr std::uint64_t kRoomForTree = 1 << 20;

// The first bytes of a flat kernel.
struct ImageHeader {
  std::array<std::uint8_t, 16> code_and_offset;
  std::uint64_t bytes_in_memory;
  std::array<std::uint8_t, 32> other;
  std::array<char, 4> magic;
};

// What OpenSBI's fw_dynamic is told of the next stage.
struct NextStage {
  std::uint64_t magic = 0x4942534f;
  std::uint64_t version = 2;
  std::uint64_t address = kKernelBase;
  std::uint64_t mode = 1;  // supervisor
  std::uint64_t options = 0;
  std::uint64_t boot_hart = 0;
};

std::string for_shell(const std::string& word) {
  return "'" + std::regex_replace(word, std::regex("'"), R"('\'')") + "'";
}

void check_address(const Param<std::string>& param, bool may_have_prefix) {
  static const std::regex kPrefix("/([12]?[0-9]|3[012])$");
  const std::string address = may_have_prefix ? std::regex_replace(*param, kPrefix, "") : *param;
  if (in_addr parsed{}; !param->empty() && inet_pton(AF_INET, address.c_str(), &parsed) != 1)
    param.reject(fmt::format("'{}' is not an IPv4 address, such as 10.0.0.7{}", *param, may_have_prefix ? "/24" : ""));
}

}  // namespace

void LinuxBoot::introduce(Environment& environment) {
  constexpr std::size_t kMostNumbered = 250;
  std::deque<LinuxHosts::Host>& hosts = environment.shared<LinuxHosts>()->hosts();
  number_ = hosts.size();
  for (const Param<std::string>* param : {&address_, &gateway_, &name_server_})
    check_address(*param, param == &address_);
  if (address_->empty() && number_ >= kMostNumbered)
    address_.reject(fmt::format("only the first {} Linux hosts get one by themselves", kMostNumbered));
  const std::string address = address_->empty() ? fmt::format("10.0.0.{}", number_ + 1) : *address_;
  hosts.push_back({&node_, address.find('/') == std::string::npos ? address + "/24" : address, !script_.empty()});
}

Mode LinuxBoot::mode(LinuxHosts& all) const {
  if (!script_.empty()) return Mode::script;
  if (std::ranges::any_of(all.hosts(), &LinuxHosts::Host::has_script)) return Mode::idle;
  if (number_ != 0) return initrd_.empty() ? Mode::idle : Mode::talking;
  return isatty(STDIN_FILENO) != 0 || !initrd_.empty() ? Mode::serial : Mode::commands;
}

void LinuxBoot::check_cores(const Processors& processors) const {
  for (const Core& core : processors.cores()) {
    using namespace iss;
    if (!core.cpu->isa().has(kRv64 | kM | kA | kF | kD | kC | kSupervisor))
      throw InputError(fmt::format("{} cannot run Linux, which needs rv64gc and supervisor mode", core.cpu->path()));
  }
  if (processors.clint().frequency().hertz > UINT32_MAX)
    throw InputError(fmt::format("{}.clock is too fast for a device tree", processors.clint().path()));
}

std::uint64_t LinuxBoot::load_kernel(Environment& environment, Processors& processors) {
  const Value path = kernel_.empty() ? LinuxFiles::cached("Image") : *kernel_;
  const std::string& file = environment.shared<LinuxHosts>()->files().bytes_of(path);
  std::vector<ElfImage::Segment> segments;
  if (file.starts_with(ELFMAG)) {
    const ElfImage& image = environment.image(path);
    for (ElfImage::Segment segment : image.segments()) {
      segment.address = kKernelBase + segment.address - image.segments().front().address;
      segments.push_back(segment);
    }
    code_.set_kernel(image, kKernelBase);
  } else {
    segments.push_back({kKernelBase, file.size(), {reinterpret_cast<const std::uint8_t*>(file.data()), file.size()}});
    code_.set_kernel(file, kKernelBase);
  }
  ImageHeader header{};
  std::memcpy(&header, segments.front().bytes.data(), std::min(sizeof header, segments.front().bytes.size()));
  if (header.magic != std::array{'R', 'S', 'C', '\5'}) {
    kernel_.reject(
        fmt::format("'{}' is no Linux kernel for RISC-V. Give its Image or vmlinux, not compressed", path.text));
  }
  const std::uint64_t room = processors.ram().size() - std::min(processors.ram().size(), kKernelBase - WEIR_RAM_BASE);
  for (const ElfImage::Segment& segment : segments) {
    if (std::max({segment.address - kKernelBase, header.bytes_in_memory, segment.size}) > room ||
        segment.address - kKernelBase + segment.size > room)
      processors.ram().size_param().reject("the kernel does not fit");
    processors.store(segment.address, segment.bytes);
  }
  return kKernelBase + std::max(header.bytes_in_memory, segments.back().address - kKernelBase + segments.back().size);
}

// What /weir/start needs to know.
Cpio LinuxBoot::own_files(LinuxHosts& all) const {
  Cpio archive;
  std::string names;
  for (const LinuxHosts::Host& host : all.hosts())
    names += fmt::format("{} {}\n", host.address.substr(0, host.address.find('/')), host.node->path());
  archive.add_file("weir/hosts", names);
  if (!script_.empty()) archive.add_file("weir/script", LinuxFiles::script(*script_), true);
  for (std::size_t index = 0; const Value& module : *modules_) {
    const std::string name = std::filesystem::path(module.text).filename();
    archive.add_file(fmt::format("weir/modules/{:04}.{}", index++, name), all.files().bytes_of(module));
  }

  const bool is_terminal = mode(all) == Mode::serial && isatty(STDIN_FILENO) != 0;
  winsize window{};
  if (is_terminal) ioctl(STDIN_FILENO, TIOCGWINSZ, &window);
  const std::array kModes{"script", "commands", is_terminal ? "terminal" : "serial", "idle", "idle"};
  std::string words;
  for (const Value& arg : *args_) words += " " + for_shell(arg.text);
  archive.add_file("weir/settings",
                   fmt::format("mode={}\nname={}\naddress={}\ngateway={}\nname_server={}\nrows={}\ncolumns={}\n"
                               "set -- {}{}\n",
                               kModes.at(static_cast<std::size_t>(mode(all))), for_shell(node_.path()),
                               has_adapter() ? all.hosts()[number_].address : "", *gateway_, *name_server_,
                               window.ws_row, window.ws_col, number_, words));
  return archive;
}

// An oops is a driver's fault, which must not pass unseen. The ciphers' self-tests and the search for randomness in the
// clock's jitter would take more than half of the boot.
std::string LinuxBoot::command_line(bool needs_own_init) const {
  constexpr std::size_t kLongest = 1023;
  const std::string line = fmt::format(
      "console=ttyS0 earlycon panic=-1 oops=panic cryptomgr.notests "
      "initcall_blacklist=jent_mod_init {}{}",
      needs_own_init ? "rdinit=/weir/bin/weir " : "", *append_);
  if (line.size() > kLongest) append_.reject(fmt::format("a kernel's command line has at most {} bytes", kLongest));
  return std::string(trim(line));
}

void LinuxBoot::load(Environment& environment, Processors& processors, NodeId self) {
  LinuxHosts& all = *environment.shared<LinuxHosts>();
  LinuxFiles& files = all.files();
  Ram& ram = processors.ram();
  check_cores(processors);
  const std::uint64_t kernel_end = load_kernel(environment, processors);
  const std::string& sbi = files.bytes_of(sbi_.empty() ? LinuxFiles::cached("fw_dynamic.bin") : *sbi_);
  if (sbi.empty() || sbi.starts_with(ELFMAG) || sbi.size() > kKernelBase - WEIR_RAM_BASE)
    sbi_.reject("it must be OpenSBI's flat fw_dynamic.bin, of at most 2 MiB");
  processors.store<char>(WEIR_RAM_BASE, sbi);

  const Cpio own = own_files(all);
  std::vector<std::string_view> archives{files.tools(), own.bytes()};
  if (!files_.empty()) archives.emplace_back(files.folder(*files_, ram.size_param(), environment.outputs()));
  if (!initrd_.empty()) archives.emplace_back(files.bytes_of(*initrd_));
  std::uint64_t bytes = 0;
  for (const std::string_view archive : archives) bytes += archive.size();
  constexpr std::uint64_t kLeastToWorkIn = 48 << 20;
  const std::uint64_t needed = kernel_end - WEIR_RAM_BASE + 2 * bytes + kRoomForTree + kLeastToWorkIn;
  if (needed > ram.size())
    ram.size_param().reject(fmt::format("this kernel and its files need at least {} MiB", (needed >> 20) + 1));

  const std::uint64_t tree = round_down(WEIR_RAM_BASE + ram.size() - kRoomForTree, iss::kPageBytes);
  const std::uint64_t next_stage = tree - iss::kPageBytes;
  const auto initramfs = iss::AddressRange::of(round_down(next_stage - bytes, iss::kPageBytes), bytes);
  for (std::uint64_t at = initramfs.first; const std::string_view archive : archives)
    processors.store<char>(std::exchange(at, at + archive.size()), archive);
  const Random entropy(*node_.simulation().options().seed, node_.path());
  processors.store<std::uint8_t>(
      tree, make_device_tree(processors, {command_line(!script_.empty()), initramfs, entropy, adapter_, self}));
  processors.store<NextStage>(next_stage, std::array{NextStage{}});

  guest_.start(environment, processors, all.hosts()[number_], mode(all));
  for (std::uint64_t hart = 0; const Core& core : processors.cores()) {
    constexpr unsigned kA0 = 10;
    for (unsigned index = kA0; const std::uint64_t value : {hart++, tree, next_stage})
      core.cpu->set_reg(index++, value);
  }
  std::erase(archives, own.bytes());  // It has no programs, and does not last.
  code_.start(environment, processors, sbi, archives);
  processors.start_all(WEIR_RAM_BASE);
}

}  // namespace weir
