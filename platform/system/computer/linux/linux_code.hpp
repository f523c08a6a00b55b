#pragma once

#include "system/computer/linux/linux_symbols.hpp"
#include "system/computer/linux/loaded_module.hpp"
#include "system/computer/processors.hpp"
#include "system/environment.hpp"

namespace weir {

// Tells reports and instruments what code the cores of one Linux host run. It only looks, and only when it is asked.
class LinuxCode {
 public:
  LinuxCode();
  ~LinuxCode();

  // A vmlinux or a flat file, which is loaded at that physical address.
  void set_kernel(const ElfImage& image, std::uint64_t address);
  void set_kernel(std::string_view file, std::uint64_t address);
  // All these files must last for the run.
  void start(Environment& environment, Processors& processors, std::string_view firmware,
             std::vector<std::string_view> archives);

 private:
  class CoreView;

  struct Module {
    LoadedModule loaded;
    const ElfImage* image;
  };

  const ElfImage& kernel();
  // The bytes of its file from a symbol on, or none.
  std::string_view kernel_from(std::string_view symbol);
  const ProgramPages& programs();
  std::uint64_t offset_of_task_name();
  void place_images();
  void add_module(LoadedModule loaded);

  std::shared_ptr<LinuxSymbols> symbols_;
  Ram* ram_ = nullptr;
  const ElfImage* kernel_ = nullptr;
  std::string_view flat_kernel_;
  std::uint64_t kernel_address_ = 0;
  std::string_view firmware_;
  std::vector<std::string_view> archives_;
  const ProgramPages* programs_ = nullptr;
  std::optional<std::uint64_t> offset_of_task_name_;
  std::vector<std::unique_ptr<CoreView>> cores_;
  std::vector<Module> modules_;
  bool is_placed_ = false;
  bool has_crashed_ = false;
};

}  // namespace weir
