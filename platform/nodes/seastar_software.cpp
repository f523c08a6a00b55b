#include "nodes/seastar_software.hpp"

#include <weir/abi/boot.h>

namespace weir {

SeaStarSoftware::Start SeaStarSoftware::load(Environment& environment, Processors& host, const weir_seastar_boot& nic,
                                             const SeaStarShape& /*shape*/) {
  environment_ = &environment;
  const ElfImage& image = host.open_image(environment, *program_, WEIR_IMAGE_HOST);
  const auto record = static_cast<std::uint32_t>(WEIR_RAM_BASE + host.ram().size() - 64);
  image.load(host.ram(), WEIR_RAM_BASE, record - WEIR_RAM_BASE);
  if (nic.boots == 0) {
    environment.place(node_, image);
    environment.program_started();
  }
  return {image.entry(), record};
}

void SeaStarSoftware::stop(bool for_good) {
  if (for_good) environment_->program_exited(*host_.cores().front().cpu->config().parent(), 0);
}

}  // namespace weir
