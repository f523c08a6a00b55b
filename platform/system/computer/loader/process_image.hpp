#pragma once

#include <weir/abi/job.h>

#include "system/computer/processors.hpp"

namespace weir {

// A static Linux program, in whole pages. Its addresses are virtual.
class ProcessImage {
 public:
  // Throws an InputError if it cannot run as a process.
  explicit ProcessImage(const ElfImage& image);

  const ElfImage& elf() const { return elf_; }
  const std::vector<weir_segment>& segments() const { return segments_; }
  std::uint64_t start() const { return segments_.front().start; }
  // All before it is code and constants.
  std::uint64_t writable() const { return writable_; }
  std::uint64_t end() const { return segments_.back().end; }

  // All the copies of those in all memories are one in the simulator.
  void load_constants(const Processors& host, std::uint64_t to_physical) const;
  void load_data(const Processors& host, std::uint64_t to_physical) const;

 private:
  const ElfImage& elf_;
  std::vector<weir_segment> segments_;
  std::uint64_t writable_ = 0;
  std::vector<std::uint8_t> constants_;
};

}  // namespace weir
