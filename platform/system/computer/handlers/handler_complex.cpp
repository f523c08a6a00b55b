#include "system/computer/handlers/handler_complex.hpp"

#include <fmt/format.h>

#include "base/rounding.hpp"
#include "system/computer/handlers/handler_runs.hpp"

namespace weir {
namespace {

constexpr const char* kKernel = "weir:images/switch_kernel.elf";

const Presets kHandlerMemory{{"size", "256 MiB", assumed("ample for handlers' tables")}};

// What an invocation of any of the images needs above its stack.
std::uint64_t thread_local_bytes(const std::vector<HandlerImage>& images, bool may_get_more) {
  constexpr std::uint64_t kForLaterImages = 256;
  std::uint64_t bytes = may_get_more ? kForLaterImages : 0, alignment = may_get_more ? 64 : 16;
  for (const HandlerImage& image : images) {
    bytes = std::max(bytes, image.elf->thread_locals().size);
    alignment = std::max(alignment, image.elf->thread_locals().alignment);
  }
  return round_up(bytes, alignment);
}

std::string startup_name(const HandlerImage& image) {
  return "the start-up code of " + image.elf->path().filename().string();
}

}  // namespace

HandlerComplex::HandlerComplex(Component& node, const char* kernel, std::uint32_t most_cpus)
    : node_(node),
      firmware_(node, kernel, kKernel, "The kernel that the CPUs boot"),
      handlers_(node, "handlers", ListParam::Of::paths, "Handler images for the kernel to load"),
      settings_(node, "settings", ListParam::Of::texts, "Each is NAME=VALUE, which handlers read with weir_setting()"),
      cpus_(node, "cpus", 1, "CPUs that run handlers", kPaper, {{1, most_cpus}}),
      stack_(node, "stack", 16_KiB, "Stack of each running handler", {}, {{1_KiB, 16_MiB}}),
      processors_(node, *cpus_, embedded_core(), kHandlerMemory),
      active_side_(make<ActiveSide>(node.child("active_side"), node, *cpus_)) {
  for (std::uint32_t index = 0; index < *cpus_; ++index) {
    Core& core = processors_.cores()[index];
    CpuPort& port = active_side_->cpu_port(index);
    core.bus.map(WEIR_DISPATCH_BASE, WEIR_DEVICE_BYTES, port.kernel_registers.socket);
    core.bus.map(WEIR_HANDLER_BASE, WEIR_DEVICE_BYTES, port.handler_registers.socket);
    core.bus.map(CpuPort::kBuffersBase, CpuPort::kBuffersBytes, port.buffers);
    port.queue().interrupt.connect(core.add_interrupt_input());
    port.wake = [cpu = core.cpu.get()] { cpu->wake(); };
  }
  processors_.add_devices(NodeDevices::Cores::run_handlers);
}

bool HandlerComplex::has_floating_point() {
  return std::ranges::any_of(processors_.cores(), [](const Core& core) { return core.cpu->isa().has(iss::kF); });
}

std::vector<HandlerImage> HandlerComplex::read_handlers(Environment& environment) const {
  std::vector<HandlerImage> images;
  std::vector<std::string> names{"the kernel's look-up"};
  for (const Value& path : *handlers_) {
    for (const std::string& name :
         images.emplace_back(processors_.open_image(environment, path, WEIR_IMAGE_HANDLER)).handlers) {
      if (std::find(names.begin(), names.end(), name) != names.end()) {
        handlers_.reject(fmt::format("two handlers are called '{}'", name));
      }
      names.push_back(name);
    }
  }
  if (names.size() > WEIR_MAX_HANDLERS) {
    handlers_.reject(fmt::format("the images have {} handlers, but the jump table holds {}", names.size() - 1,
                                 WEIR_MAX_HANDLERS - 1));
  }
  if (images.size() + spare_images_ > WEIR_MAX_IMAGES)
    handlers_.reject(fmt::format("there are {} images, but the kernel loads at most {}", images.size(),
                                 WEIR_MAX_IMAGES - spare_images_));
  for (std::uint32_t id = names.size(); id < WEIR_STARTUP_HANDLER; ++id) names.push_back(fmt::format("handler {}", id));
  std::ranges::transform(images, std::back_inserter(names), startup_name);
  active_side_->name_handlers(std::move(names));
  return images;
}

// After the kernel come its records, stacks and frames, the images as they were linked, and then an arena for each
// image, which share the rest of memory equally. Returns the boot record's address.
std::uint32_t HandlerComplex::lay_out(Environment& environment, const ElfImage& kernel,
                                      const std::vector<HandlerImage>& images, std::uint64_t kept_bytes) {
  const std::uint64_t memory_end = WEIR_RAM_BASE + processors_.ram().size() - kept_bytes;
  std::uint64_t next = WEIR_RAM_BASE;
  for (const ElfImage::Segment& segment : kernel.segments()) next = std::max(next, segment.address + segment.size);
  const auto take = [&](std::uint64_t bytes, std::uint64_t alignment = 64) {
    next = round_up(next, alignment) + bytes;
    return static_cast<std::uint32_t>(next - bytes);
  };
  const std::uint64_t buffers = active_side_->buffer_count();
  const std::uint64_t stack_bytes = round_up(stack_->count, 64);
  // Thread-local variables end with a cache line, so that a few share it with the top of the stack.
  const std::uint64_t local_bytes = local_bytes_ = thread_local_bytes(images, spare_images_ != 0);
  const std::size_t arenas = images.size() + spare_images_;
  const std::uint64_t spacing = round_up(stack_bytes + local_bytes, 64);
  const auto gap = static_cast<std::uint32_t>(spacing - stack_bytes - local_bytes);
  const std::uint32_t record = take(sizeof(weir_switch_boot));
  const weir_switch_boot boot{.kernel_stacks = take(std::uint64_t{*cpus_} * WEIR_KERNEL_STACK_BYTES),
                              .frames = take(buffers * (WEIR_FRAME_BYTES(xlen()) + active_side_->mtu())),
                              .stacks = take(buffers * spacing + gap) + gap,
                              .stack_bytes = static_cast<std::uint32_t>(stack_bytes),
                              .stack_spacing = static_cast<std::uint32_t>(spacing),
                              .images = take(arenas * sizeof(weir_boot_image)),
                              .image_count = static_cast<std::uint32_t>(images.size()),
                              .floating = has_floating_point() ? take(buffers * WEIR_FLOATING_BYTES) : 0,
                              .spare_images = spare_images_};
  if (next > memory_end) {
    throw kernel.error(
        fmt::format("does not fit: with the handlers' stacks it needs {} bytes, but {} has {}",
                    next - WEIR_RAM_BASE + kept_bytes, processors_.ram().path(), processors_.ram().size()),
        processors_.ram().size_param().where());
  }
  stacks_.place(boot.stacks, boot.stack_bytes, boot.stack_spacing);
  std::vector<weir_boot_image>& entries = places_;
  std::uint64_t image_bytes = 0;
  for (const HandlerImage& image : images) {
    const ElfImage::ThreadLocals& locals = image.elf->thread_locals();
    entries.push_back({take(image.bytes.size()), static_cast<std::uint32_t>(image.bytes.size()), image.linked_at,
                       take(image.relocations.size() * 4), static_cast<std::uint32_t>(image.relocations.size()), 0, 0,
                       static_cast<std::uint32_t>(locals.size), static_cast<std::uint32_t>(locals.bytes.size()), 0, 0});
    image_bytes += round_up(image.memory_bytes, WEIR_IMAGE_ALIGNMENT);
  }
  // The last page stays free, so that an arena's end is a 32-bit address.
  const std::uint64_t needed_end = round_up(next, WEIR_IMAGE_ALIGNMENT) + image_bytes + WEIR_IMAGE_ALIGNMENT;
  if (!images.empty() && needed_end > memory_end) {
    const auto largest = std::max_element(images.begin(), images.end(),
                                          [](const auto& a, const auto& b) { return a.memory_bytes < b.memory_bytes; });
    throw largest->elf->error(
        fmt::format("does not fit: with the kernel and the other images it needs {} bytes, but {} has {}",
                    needed_end - WEIR_RAM_BASE + kept_bytes, processors_.ram().path(), processors_.ram().size()));
  }
  const std::uint64_t unused = memory_end - std::min(needed_end, memory_end);
  const std::uint64_t heap = round_down(unused / std::max<std::size_t>(arenas, 1), WEIR_IMAGE_ALIGNMENT);
  for (std::size_t i = 0; i < images.size(); ++i) {
    weir_boot_image& entry = entries[i];
    entry.arena = take(round_up(images[i].memory_bytes, WEIR_IMAGE_ALIGNMENT) + heap, WEIR_IMAGE_ALIGNMENT);
    entry.arena_end = static_cast<std::uint32_t>(next);
    entry.startups = entry.arena + images[i].startups;
    entry.startups_end = entry.arena + images[i].startups_end;
    processors_.store(entry.bytes, images[i].bytes);
    processors_.store<std::uint32_t>(entry.relocations, images[i].relocations);
    environment.place(node_, *images[i].elf, std::int64_t{entry.arena} - entry.linked_at);
  }
  while (entries.size() < arenas) {
    weir_boot_image& spare = entries.emplace_back();
    spare.arena = take(heap, WEIR_IMAGE_ALIGNMENT);
    spare.arena_end = static_cast<std::uint32_t>(next);
  }
  store_settings(images, entries);
  processors_.store<weir_boot_image>(boot.images, entries);
  environment.find_handlers_with(node_, handler_finder(*active_side_, processors_, boot.frames));
  processors_.store<weir_switch_boot>(record, {&boot, 1});
  return record;
}

// An image that calls weir_setting() has an array for them among its data.
void HandlerComplex::store_settings(const std::vector<HandlerImage>& images,
                                    std::span<const weir_boot_image> places) const {
  std::string text;
  for (const Value& setting : *settings_) {
    if (setting.text.find('=') == std::string::npos)
      settings_.reject(fmt::format("'{}' must have the form NAME=VALUE", setting.text));
    text += setting.text + '\0';
  }
  if (text.empty()) return;
  bool is_read = false;
  for (std::size_t i = 0; i < images.size(); ++i) {
    const std::vector<ElfImage::Symbol>& symbols = images[i].elf->symbols();
    const auto array = std::ranges::find(symbols, "weir_settings", &ElfImage::Symbol::name);
    if (array == symbols.end()) continue;
    if (text.size() >= array->size)
      settings_.reject(fmt::format("they take {} bytes, but an image has room for {}", text.size(), array->size - 1));
    const std::uint64_t offset = array->address - images[i].linked_at;
    if (offset > images[i].bytes.size() || text.size() > images[i].bytes.size() - offset)
      throw images[i].elf->error("is damaged: weir_settings lies outside its data");
    processors_.store<char>(places[i].bytes + offset, text);
    is_read = true;
  }
  if (!is_read) settings_.reject("no image in 'handlers' calls weir_setting(), or it was stripped of its symbols");
}

void HandlerComplex::measure(Environment& environment, const std::vector<HandlerImage>& images) {
  const auto function_at = [this, &environment](std::uint64_t pc) {
    const ElfImage::Symbol* function = environment.code_of(node_).find(pc).function();
    return function != nullptr ? function->name : "";
  };
  for (std::uint32_t index = 0; index < *cpus_; ++index)
    active_side_->cpu_port(index).watch(views_.emplace_back(*processors_.cores()[index].cpu, stacks_, function_at));
  for (std::uint32_t number = 0; number < images.size(); ++number) measure(number, images[number]);
}

// A later image's handler may have the name of an earlier one, and then adds to its figures.
void HandlerComplex::measure(std::uint32_t number, const HandlerImage& image) {
  const auto settle = [this] {
    for (std::uint32_t index = 0; index < *cpus_; ++index) active_side_->cpu_port(index).settle();
  };
  const auto add_figures = [&](std::uint32_t id, const std::string& name) {
    auto known = std::ranges::find(figures_, name, [](const HandlerFigures& any) { return any.config().name(); });
    active_side_->measure_handler(id, known != figures_.end()
                                          ? *known
                                          : figures_.emplace_back(all_figures_.child(name), image.code_bytes, settle,
                                                                  [this, id] { return stacks_.deepest(id); }));
  };
  for (const std::string& name : image.handlers) add_figures(++last_id_, name);
  if (image.has_startups()) add_figures(WEIR_STARTUP_HANDLER + number, fmt::format("weir_startup{}", number));
  ++loaded_images_;
}

void HandlerComplex::expect_image(Environment& environment, const Value& path, std::uint32_t number) {
  const HandlerImage image(processors_.open_image(environment, path, WEIR_IMAGE_HANDLER));
  if (number >= places_.size() || last_id_ + image.handlers.size() >= WEIR_MAX_HANDLERS)
    throw image.elf->error(fmt::format("finds no room on {}", node_.path()));
  if (number != loaded_images_) throw image.elf->error("cannot be loaded, since the load of another was cut short");
  const weir_boot_image& place = places_[number];
  if (image.memory_bytes > place.arena_end - place.arena) {
    throw image.elf->error(fmt::format("needs {} bytes, but its share of {} is {}", image.memory_bytes,
                                       processors_.ram().path(), place.arena_end - place.arena));
  }
  if (image.elf->thread_locals().size > local_bytes_)
    throw image.elf->error(fmt::format("has more than {} bytes of thread-local variables", local_bytes_));
  for (std::uint32_t id = last_id_; const std::string& name : image.handlers) active_side_->name_handler(++id, name);
  active_side_->name_handler(WEIR_STARTUP_HANDLER + number, startup_name(image));
  measure(number, image);
  environment.place(node_, *image.elf, std::int64_t{place.arena} - image.linked_at);
}

void HandlerComplex::load(Environment& environment, bool powered, std::uint64_t kept_bytes) {
  Value path = *firmware_;
  if (path.text == kKernel) {
    path.text = fmt::format("weir:images/switch{}{}_kernel.elf", xlen() == 64 ? "_rv64" : "",
                            has_floating_point() ? "_fpu" : "");
  }
  const ElfImage& kernel = processors_.open_image(environment, path, WEIR_IMAGE_FIRMWARE);
  kernel.load(processors_.ram(), WEIR_RAM_BASE, processors_.ram().size());
  environment.place(node_, kernel);
  const std::vector<HandlerImage> images = read_handlers(environment);
  const std::uint32_t boot_record = lay_out(environment, kernel, images, kept_bytes);
  if (powered) measure(environment, images);
  if (powered) environment.add_software({Software::Kind::handlers, &node_, &processors_, active_side_.get()});
  active_side_->count_invocations = [&environment](int change) {
    if (!environment.has_programs()) return;
    environment.simulation().outside().post([&environment, change] { environment.count_handlers(change); });
  };
  active_side_->timers().on_outlasting_all = [this, &environment] {
    environment.suspect(
        fmt::format("the timers of {} went on after all sources had ended; a run without a program lasts "
                    "until they are cancelled, or until sim.time_limit",
                    node_.path()));
  };
  active_side_->timers().ask_if_all_is_over = [&environment](std::function<void()> rest) {
    if (!environment.has_programs()) environment.traffic().if_over(std::move(rest));
  };
  for (Core& core : processors_.cores()) {
    core.services->open(environment, boot_record);
    if (powered) core.cpu->start(kernel.entry());
  }
}

bool HandlerComplex::is_idle_cpu(const Component& waiter) const {
  for (std::uint32_t index = 0; index < *cpus_; ++index) {
    if (&waiter == processors_.cores()[index].cpu.get()) return active_side_->cpu_port(index).resident == 0;
  }
  return false;
}

}  // namespace weir
