#pragma once

#include "iss/observer.hpp"
#include "system/node_code.hpp"

namespace weir {

// How often each instruction of one image ran, on all the cores that have it.
class ImageCounts {
 public:
  struct Count {
    std::uint64_t ran = 0;
    std::uint64_t jumped = 0;
  };

  struct Section {
    std::uint64_t address;
    std::vector<Count> counts;  // one for every two bytes
  };

  explicit ImageCounts(const ElfImage& image) : image_(image) {
    for (const ElfImage::Segment& code : image.code())
      sections_.push_back({code.address, std::vector<Count>((code.size + 1) / 2)});
  }

  const ElfImage& image() const { return image_; }
  std::vector<Section>& sections() { return sections_; }

  Count at(std::uint64_t address) const {
    for (const auto& [start, counts] : sections_) {
      if ((address - start) / 2 < counts.size()) return counts[(address - start) / 2];
    }
    return {};
  }

 private:
  const ElfImage& image_;
  std::vector<Section> sections_;
};

// lcov's tracefile for the user's own sources, and one line that sums it up.
struct Tracefile {
  std::string text;
  std::string summary;
};
Tracefile make_tracefile(const std::deque<ImageCounts>& images);

}  // namespace weir
