#include "system/computer/node_devices.hpp"

#include <fmt/format.h>

#include <weir/abi/devices.h>

#include "base/text.hpp"
#include "config/system_params.hpp"

namespace weir {
namespace {

// The shipped kernel takes the external interrupt for the dispatch unit's.
const Presets kDeviceForHandlers{{"interrupt", "none"}};

// Unless it is told otherwise, the device "crc1" is of the model "crc1" or else "crc".
std::string model_named_after(const Value& name, const Config& config) {
  std::vector<std::string> models;
  for (const ModelEntry& entry : registered_models()) {
    if (entry.kind == ForeignTarget::kKind) models.push_back(entry.name);
  }
  if (models.empty()) throw InputError(name.where, config.path() + " needs a model: load its plugin with --plugin");
  for (const std::string& model : {name.text, std::string(without_index(name.text))}) {
    if (std::find(models.begin(), models.end(), model) != models.end()) return model;
  }
  if (config.find("model").user != nullptr) return models.front();
  throw InputError(name.where, fmt::format("{} has no 'model', and none is called '{}'{}", config.path(), name.text,
                                           suggest(name.text, models)));
}

}  // namespace

void NodeDevices::build(Cores cores) {
  for (const Value& name : *names_) {
    check_name(name);
    Config config = node_.child(name.text);
    if (cores == Cores::run_handlers) config = config.with(kDeviceForHandlers);
    ForeignTarget& device = *devices_.emplace_back(config, model_named_after(name, config).c_str());
    if (*device.interrupt_cpu >= cores_.size())
      device.interrupt_cpu.reject(fmt::format("the last core of {} is number {}", node_.path(), cores_.size() - 1));
    map(device, cores);
    device.on_interrupt([this, &device, raise = cores_[*device.interrupt_cpu].add_interrupt_input()] {
      raise(device.interrupting() && *device.interrupt == "external");
      for (const Core& core : cores_) core.cpu->wake();
    });
  }
}

void NodeDevices::check_name(const Value& name) const {
  weir::check_name(name.text, name.where);
  for (const Component* other : node_.children()) {
    const std::string& taken = other->config().name();
    if (name.text == taken || name.text == without_index(taken))
      names_.reject(fmt::format("{} already has a block called '{}'", node_.path(), taken));
  }
}

void NodeDevices::map(ForeignTarget& device, Cores cores) {
  const std::uint64_t base = *device.base;
  const std::uint64_t last = base + device.size->count - 1;
  if (last < base || cores_.front().cpu->isa().wrap(last) != last) device.base.reject("the cores cannot address that");
  if (cores == Cores::run_handlers && (base < WEIR_DEVICES_BASE || last >= WEIR_DEVICES_END)) {
    device.base.reject(fmt::format("{:#x} to {:#x} is outside what handlers have for devices, {:#x} to {:#x}", base,
                                   last, WEIR_DEVICES_BASE, WEIR_DEVICES_END - 1));
  }
  for (const Slot<ForeignTarget>& other : devices_) {
    if (&*other != &device && base < *other->base + other->size->count && *other->base <= last)
      device.base.reject(fmt::format("{:#x} to {:#x} overlaps {}", base, last, other->path()));
  }
  for (Core& core : cores_) {
    if (cores == Cores::run_programs && !core.bus.is_free(base, device.size->count))
      device.base.reject(fmt::format("{:#x} to {:#x} overlaps the node's memory or registers", base, last));
    core.bus.map_over(base, device.size->count, device.add_port());
  }
}

}  // namespace weir
