#include "system/waveforms.hpp"

#include <fmt/format.h>

#include "rtl/transactor.hpp"

namespace weir {

void record_waveforms(Environment& environment) {
  constexpr std::size_t kMostWaveforms = 128;  // each keeps five files open, of the usual 1,024
  std::vector<std::pair<rtl::Transactor*, std::string>> wanted;
  environment.simulation().for_each([&](const Component& block) {
    for (Component* inner : block.children()) {
      auto* transactor = dynamic_cast<rtl::Transactor*>(inner);
      if (transactor == nullptr) continue;
      const std::optional<std::string> name = transactor->waveform_name();
      if (!name) continue;
      if (!environment.outputs().enabled()) transactor->waveform_param().reject("a waveform needs --out DIR");
      if (wanted.size() == kMostWaveforms) {
        transactor->waveform_param().reject(fmt::format("at most {} blocks can have a waveform", kMostWaveforms));
      }
      wanted.emplace_back(transactor, *name);
    }
  });
  for (const auto& [transactor, name] : wanted) {
    transactor->open_waveform(environment.outputs().stage(name));
    environment.at_end([recording = transactor] { recording->close_waveform(); });
  }
}

}  // namespace weir
