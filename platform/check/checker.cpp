#include "check/checker.hpp"

#include <weir/abi/sanitizers.h>

#include "check/memory_checker.hpp"
#include "system/computer/computer.hpp"

namespace weir {
namespace {

// For a node whose own work is not followed: all that it sends comes after all that it has received.
class Relay final : public Messenger {
  void hear(const SharedHistory& history) override { heard_ = check::joined(heard_, history); }
  SharedHistory tell() override { return heard_; }

  SharedHistory heard_;
};

class Checker final : public Instrument {
 public:
  Checker(System& system, bool wanted) : session_{system.environment(), wanted} {
    Environment& environment = system.environment();
    if (wanted) post_relays(system);
    for (const Software& software : environment.software()) {
      const bool has_red_zones = links(software, "weir_asan");
      check::MemoryChecker* checker = wanted || has_red_zones ? &add_checker(software) : nullptr;
      if (has_red_zones || links(software, "weir_sanitizer_report")) take_reports(software, checker);
      if (software.kind == Software::Kind::handlers) expect_images(software, checker);
    }
    environment.last_look = [this] {
      for (const auto& checker : checkers_) checker->last_look();
      return session_.findings;
    };
  }

  std::string summary() const override {
    std::string text;
    for (const std::string& remark : session_.remarks) text += "--check: " + remark + "\n";
    return text;
  }

 private:
  // Switches pass histories on as they are, and what a source of traffic sends depends on nothing.
  void post_relays(System& system) {
    for (Component* block : system.simulation().children()) {
      auto* node = dynamic_cast<Node*>(block);
      if (node != nullptr && (dynamic_cast<Computer*>(node) != nullptr || node->volume() != nullptr))
        check::post_at_ports(*node, relays_.emplace_back());
    }
  }

  check::MemoryChecker& add_checker(const Software& software) {
    const auto make = software.kind == Software::Kind::handlers  ? check::check_handlers
                      : software.kind == Software::Kind::program ? check::check_program
                                                                 : check::check_job;
    return *checkers_.emplace_back(make(session_, software));
  }

  // A checker cannot join cores that are already running.
  void expect_images(const Software& software, check::MemoryChecker* checker) {
    session_.environment.code_of(*software.node).watchers.emplace_back([=](const NodeCode::Placement& placement) {
      const bool has_red_zones = placement.image->symbol("weir_asan").has_value();
      if (has_red_zones && checker == nullptr) {
        software.processors->first_cpu().simulation().fault(
            {software.node,
             placement.image->path().filename().string() +
                 " was built with -fsanitize=address and is loaded during the run, so it needs --check"});
      }
      if (has_red_zones || placement.image->symbol("weir_sanitizer_report")) take_reports(software, checker);
    });
  }

  bool links(const Software& software, const char* symbol) {
    return std::ranges::any_of(session_.environment.code_of(*software.node).placements, [&](const auto& placement) {
      const auto [known, is_new] = links_.try_emplace({placement.image, symbol});
      if (is_new) known->second = placement.image->symbol(symbol).has_value();
      return known->second;
    });
  }

  static void take_reports(const Software& software, check::MemoryChecker* checker) {
    for (std::size_t core = 0; core < software.processors->cores().size(); ++core) {
      Cpu& cpu = *software.processors->cores()[core].cpu;
      const bool is_wide = cpu.isa().xlen() == 64;
      const std::uint64_t base = is_wide ? WEIR_SHADOW_BASE_64 : WEIR_SHADOW_BASE_32;
      const std::uint64_t shadow_bytes = is_wide ? WEIR_SHADOW_BYTES_64 : WEIR_SHADOW_BYTES_32;
      cpu.on_faulting_store([=, &cpu](std::uint64_t address, unsigned bytes, std::uint64_t value) {
        if (address == base) report_text(cpu, cpu.isa().wrap(value));
        if (address - base >= shadow_bytes || checker == nullptr) return address == base;
        for (unsigned byte = 0; byte < bytes; ++byte, value >>= 8) {
          // The compiler keeps notes of its own in the first three quarters of a frame's lowest red zone.
          constexpr std::uint8_t kLowestZone = 0xf1;
          const bool holds_notes = static_cast<std::uint8_t>(value) == kLowestZone && byte % 4 != 3;
          checker->set_red_zone(core, (address - base + byte) << WEIR_SHADOW_SHIFT, holds_notes ? 0 : value);
        }
        return true;
      });
    }
  }

  static void report_text(Cpu& cpu, std::uint64_t address) {
    constexpr std::size_t kLongestText = 400;
    std::string text;
    for (std::uint8_t next = 0; text.size() < kLongestText && cpu.read_memory(address++, {&next, 1}) && next != 0;)
      text += static_cast<char>(next);
    cpu.simulation().fault({&cpu, text, cpu.pc()});
  }

  check::Session session_;
  std::deque<Relay> relays_;
  std::vector<std::unique_ptr<check::MemoryChecker>> checkers_;
  std::map<std::pair<const ElfImage*, std::string_view>, bool> links_;
};

}  // namespace

std::unique_ptr<Instrument> make_checker(System& system, bool wanted) {
  return std::make_unique<Checker>(system, wanted);
}

}  // namespace weir
