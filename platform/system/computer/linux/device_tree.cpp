#include "system/computer/linux/device_tree.hpp"

#include <fmt/format.h>
#include <libfdt.h>

#include "devices/virt/plic.hpp"
#include "devices/virt/uart.hpp"
#include "iss/extensions.hpp"
#include "net/mac_table.hpp"
#include "system/computer/virt.hpp"

namespace weir {
namespace {

enum Handle : std::uint32_t { plic_handle = 1, finisher_handle, first_core_handle };

class TreeWriter {
 public:
  TreeWriter() {
    check(fdt_create(blob_.data(), static_cast<int>(blob_.size())));
    check(fdt_finish_reservemap(blob_.data()));
  }

  void node(const std::string& name, const std::function<void()>& contents) {
    check(fdt_begin_node(blob_.data(), name.c_str()));
    contents();
    check(fdt_end_node(blob_.data()));
  }
  void device(const char* name, std::uint64_t base, std::uint64_t bytes, const std::function<void()>& contents) {
    node(fmt::format("{}@{:x}", name, base), [&] {
      addresses("reg", {base, bytes});
      contents();
    });
  }

  void bytes(const char* name, const void* data, std::size_t size) {
    check(fdt_property(blob_.data(), name, data, static_cast<int>(size)));
  }
  void flag(const char* name) { bytes(name, "", 0); }
  void cells(const char* name, std::vector<std::uint32_t> values) {
    std::ranges::transform(values, values.begin(), cpu_to_fdt32);
    bytes(name, values.data(), values.size() * sizeof values[0]);
  }
  void addresses(const char* name, std::vector<std::uint64_t> values) {
    std::ranges::transform(values, values.begin(), cpu_to_fdt64);
    bytes(name, values.data(), values.size() * sizeof values[0]);
  }
  void text(const char* name, const std::string& value) { bytes(name, value.c_str(), value.size() + 1); }
  void texts(const char* name, const std::vector<std::string>& values) {
    std::string joined;
    for (const std::string& value : values) joined += value + '\0';
    bytes(name, joined.data(), joined.size());
  }

  std::vector<std::uint8_t> finish() {
    check(fdt_finish(blob_.data()));
    blob_.resize(fdt_totalsize(blob_.data()));
    return std::move(blob_);
  }

 private:
  static void check(int result) {
    if (result != 0) throw std::logic_error(fmt::format("cannot write a device tree: {}", fdt_strerror(result)));
  }

  std::vector<std::uint8_t> blob_ = std::vector<std::uint8_t>(64 << 10);
};

void add_core(TreeWriter& tree, const Cpu& cpu, std::uint32_t number) {
  std::vector<std::string> extensions;
  for (const iss::Extension& extension : iss::kExtensions) {
    if (!extension.is_shorthand && cpu.isa().has(extension.features)) extensions.emplace_back(extension.name);
  }
  extensions.emplace_back("sstc");
  std::string isa = "rv64";
  for (const std::string& name : extensions) isa += (name.size() > 1 ? "_" : "") + name;
  tree.node(fmt::format("cpu@{:x}", number), [&] {
    tree.text("device_type", "cpu");
    tree.cells("reg", {number});
    tree.text("compatible", "riscv");
    tree.text("status", "okay");
    tree.text("riscv,isa", isa);
    tree.text("riscv,isa-base", "rv64i");
    tree.texts("riscv,isa-extensions", extensions);
    tree.text("mmu-type", "riscv,sv48");
    tree.node("interrupt-controller", [&] {
      tree.text("compatible", "riscv,cpu-intc");
      tree.flag("interrupt-controller");
      tree.cells("#interrupt-cells", {1});
      tree.cells("phandle", {first_core_handle + number});
    });
  });
}

// Two inputs of each core.
std::vector<std::uint32_t> inputs_of(const Processors& processors, iss::Interrupt first, iss::Interrupt second) {
  std::vector<std::uint32_t> cells;
  for (std::uint32_t handle = first_core_handle; handle < first_core_handle + processors.cores().size(); ++handle)
    cells.insert(cells.end(), {handle, static_cast<std::uint32_t>(first), handle, static_cast<std::uint32_t>(second)});
  return cells;
}

void add_devices(TreeWriter& tree, const Processors& processors, const TreeFacts& facts) {
  using enum iss::Interrupt;
  tree.device("clint", WEIR_CLINT_BASE, WEIR_CLINT_BYTES, [&] {
    tree.texts("compatible", {"sifive,clint0", "riscv,clint0"});
    tree.cells("interrupts-extended", inputs_of(processors, software, timer));
  });
  tree.device("interrupt-controller", virt::kPlicBase, Plic::kSize, [&] {
    tree.texts("compatible", {"sifive,plic-1.0.0", "riscv,plic0"});
    tree.flag("interrupt-controller");
    tree.cells("#interrupt-cells", {1});
    tree.cells("#address-cells", {0});
    tree.cells("riscv,ndev", {Plic::kSources - 1});
    tree.cells("interrupts-extended", inputs_of(processors, external, supervisor_external));
    tree.cells("phandle", {plic_handle});
  });
  tree.device("serial", virt::kUartBase, Uart::kSize, [&] {
    tree.text("compatible", "ns16550a");
    tree.cells("clock-frequency", {3'686'400});
    tree.cells("interrupts-extended", {plic_handle, virt::kUartSource});
  });
  tree.device("finisher", virt::kFinisherBase, virt::kFinisherBytes, [&] {
    tree.texts("compatible", {"sifive,test1", "sifive,test0", "syscon"});
    tree.cells("phandle", {finisher_handle});
  });
  if (facts.adapter.empty()) return;
  tree.device("ethernet", WEIR_ADAPTER_BASE, WEIR_DEVICE_BYTES, [&] {
    const std::array<std::uint8_t, 6> address = station_address(facts.node);
    tree.texts("compatible", facts.adapter);
    tree.cells("interrupts-extended", {plic_handle, virt::kAdapterSource});
    tree.bytes("local-mac-address", address.data(), address.size());
    tree.cells("weir,node", {facts.node});
  });
}

}  // namespace

std::vector<std::uint8_t> make_device_tree(const Processors& processors, TreeFacts facts) {
  TreeWriter tree;
  const auto set_widths = [&](std::uint32_t address_cells, std::uint32_t size_cells) {
    tree.cells("#address-cells", {address_cells});
    tree.cells("#size-cells", {size_cells});
  };
  tree.node("", [&] {
    set_widths(2, 2);
    tree.text("compatible", "weir,host");
    tree.text("model", "Weir");
    tree.node("chosen", [&] {
      std::array<std::uint64_t, 4> seed{};
      for (std::uint64_t& word : seed) word = facts.entropy.next();
      tree.text("bootargs", facts.command_line);
      tree.text("stdout-path", fmt::format("/soc/serial@{:x}", virt::kUartBase));
      tree.addresses("linux,initrd-start", {facts.initramfs.first});
      tree.addresses("linux,initrd-end", {facts.initramfs.last + 1});
      tree.bytes("rng-seed", seed.data(), sizeof seed);
    });
    tree.device("memory", WEIR_RAM_BASE, processors.ram().size(), [&] { tree.text("device_type", "memory"); });
    tree.node("cpus", [&] {
      set_widths(1, 0);
      tree.cells("timebase-frequency", {static_cast<std::uint32_t>(processors.clint().frequency().hertz)});
      for (std::uint32_t number = 0; const Core& core : processors.cores()) add_core(tree, *core.cpu, number++);
    });
    for (const auto& [name, value] : {std::pair("poweroff", virt::pass), std::pair("reboot", virt::reset)}) {
      tree.node(name, [&, name = name, value = value] {
        tree.text("compatible", fmt::format("syscon-{}", name));
        tree.cells("regmap", {finisher_handle});
        tree.cells("offset", {0});
        tree.cells("value", {value});
      });
    }
    tree.node("soc", [&] {
      set_widths(2, 2);
      tree.text("compatible", "simple-bus");
      tree.flag("ranges");
      add_devices(tree, processors, facts);
    });
  });
  return tree.finish();
}

}  // namespace weir
