#include "system/computer/linux/program_pages.hpp"

#include <charconv>
#include <elf.h>

#include "base/rounding.hpp"
#include "iss/types.hpp"
#include "system/computer/linux/raw_bytes.hpp"

namespace weir {
namespace {

constexpr std::size_t kKeyBytes = 32;

}  // namespace

void ProgramPages::add_file(std::string_view name, std::string_view file) {
  if (!file.starts_with(ELFMAG)) return;
  try {
    images_.push_back(std::make_unique<ElfImage>(std::filesystem::path(name).filename(), std::string(file)));
  } catch (const InputError&) {
    return;
  }
  const ElfImage& image = *images_.back();
  for (const ElfImage::Segment& segment : image.segments()) {
    if ((segment.flags & PF_X) == 0) continue;
    const std::uint64_t offset = reinterpret_cast<const char*>(segment.bytes.data()) - image.file().data();
    for (std::uint64_t at = round_down(offset, iss::kPageBytes); at < offset + segment.bytes.size();
         at += iss::kPageBytes) {
      const std::string_view bytes = image.file().substr(at, iss::kPageBytes);
      pages_[bytes.substr(0, kKeyBytes)].push_back({bytes, {&image, segment.linked_at + at - offset}});
    }
  }
}

// An entry is "070701", 13 fields of 8 digits, a name and the contents.
void ProgramPages::add_archive(std::string_view archive) {
  constexpr std::size_t kHeaderBytes = 110;
  constexpr std::size_t kSizeAt = 54;
  constexpr std::size_t kNameSizeAt = 94;
  while (archive.size() > kHeaderBytes && archive.starts_with("07070")) {
    const auto field = [&](std::size_t at) {
      std::uint64_t value = 0;
      std::from_chars(&archive[at], &archive[at + 8], value, 16);
      return value;
    };
    const std::uint64_t contents = round_up(kHeaderBytes + field(kNameSizeAt), 4);
    if (!has_bytes(archive, contents, field(kSizeAt))) return;
    add_file(text_at(archive, kHeaderBytes), archive.substr(contents, field(kSizeAt)));
    archive.remove_prefix(std::min(archive.find_first_not_of('\0', contents + field(kSizeAt)), archive.size()));
  }
}

CodePlace ProgramPages::find(std::string_view page, const std::function<std::string()>& name_of_process) const {
  const auto alike = pages_.find(page.substr(0, kKeyBytes));
  if (alike == pages_.end()) return {};
  CodePlace found;
  for (const auto& [bytes, place] : alike->second) {
    if (!page.starts_with(bytes)) continue;
    constexpr std::size_t kLongestName = 15;
    if (found.image == nullptr || place.image->path().string().substr(0, kLongestName) == name_of_process())
      found = place;
  }
  return found;
}

}  // namespace weir
