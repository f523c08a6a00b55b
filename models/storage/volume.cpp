#include "storage/volume.hpp"

#include <fmt/format.h>

#include <weir/abi/disk.h>

#include "base/error.hpp"
#include "base/rounding.hpp"

namespace weir {

std::uint32_t Volume::add(const std::string& name, File file, std::uint64_t room_to_grow) {
  if (find(name)) throw InputError(fmt::format("the disk already has a file called '{}'", name));
  if (name.size() >= WEIR_FILE_NAME_BYTES) {
    throw InputError(fmt::format("the file name '{}' is longer than {} bytes", name, WEIR_FILE_NAME_BYTES - 1));
  }
  const std::uint64_t room = std::max(file.size(), room_to_grow);
  entries_.push_back({name, end_, std::move(file)});
  end_ += round_up(room, kSectorBytes);
  return entries_.size() - 1;
}

std::optional<std::uint32_t> Volume::find(const std::string& name) const {
  for (std::uint32_t number = 0; number < entries_.size(); ++number) {
    if (entries_[number].name == name) return number;
  }
  return std::nullopt;
}

}  // namespace weir
