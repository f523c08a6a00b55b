#pragma once

#include "system/computer/linux/linux_code.hpp"
#include "system/computer/linux/linux_guest.hpp"

namespace weir {

// Puts OpenSBI, a Linux kernel, an initramfs and a device tree in a computer's memory. The parameters belong to `node`.
class LinuxBoot {
 public:
  LinuxBoot(Device& node, const PathParam& kernel, const ListParam& args) : node_(node), kernel_(kernel), args_(args) {}

  LinuxGuest& guest() { return guest_; }
  // For the part that has its adapter: the names by which a driver knows that, the most exact first.
  void set_adapter(std::vector<std::string> compatible) { adapter_ = std::move(compatible); }
  bool has_adapter() const { return !adapter_.empty(); }

  void introduce(Environment& environment);
  // Also starts the cores.
  void load(Environment& environment, Processors& processors, NodeId self);

 private:
  LinuxGuest::Mode mode(LinuxHosts& all) const;
  void check_cores(const Processors& processors) const;
  // Returns the address at which it ends.
  std::uint64_t load_kernel(Environment& environment, Processors& processors);
  Cpio own_files(LinuxHosts& all) const;
  std::string command_line(bool needs_own_init) const;

  Device& node_;
  const PathParam& kernel_;
  const ListParam& args_;
  PathParam script_{node_, "script", "", "A shell script to run. If no Linux host has one, the first starts a shell"};
  PathParam files_{node_, "files", "", "A folder, which appears as /files"};
  PathParam initrd_{node_, "initrd", "",
                    "An initramfs, which is unpacked over Weir's. Without a script, its /init runs"};
  ListParam modules_{node_, "modules", ListParam::Of::paths,
                     "Kernel modules to load, in order. One that is called weir.ko replaces the driver"};
  Param<std::string> append_{node_, "append", "", "More for the kernel's command line"};
  PathParam sbi_{node_, "sbi", "", "OpenSBI's fw_dynamic.bin; by default Debian's"};
  Param<std::string> address_{node_, "address", "", "Of eth0; by default 10.0.0.(N+1)/24 for Linux host number N"};
  Param<std::string> gateway_{node_, "gateway", "", "The address of its default router"};
  Param<std::string> name_server_{node_, "name_server", "", "The address of its DNS server"};
  std::vector<std::string> adapter_;
  std::size_t number_ = 0;
  LinuxGuest guest_{node_};
  LinuxCode code_;
};

}  // namespace weir
