#pragma once

#include "system/computer/processors.hpp"

namespace weir {

// Lists of texts as a 64-bit C program has them: pointers, with a null one after each list, and then the texts.
class ProgramArguments {
 public:
  // The first list is argv.
  ProgramArguments(const ElfImage& program, const std::vector<Value>& args) {
    add(program.path().filename().string());
    add_list(args);
  }

  void add_list(const std::vector<Value>& texts) {
    for (const Value& each : texts) add(each.text);
    offsets_.emplace_back();
  }

  std::uint64_t bytes() const { return offsets_.size() * sizeof(std::uint64_t) + texts_.size(); }

  void store(const Processors& processors, std::uint64_t address) const {
    const std::uint64_t texts_at = address + bytes() - texts_.size();
    std::vector<std::uint64_t> pointers(offsets_.size());
    std::ranges::transform(offsets_, pointers.begin(), [&](auto offset) { return offset ? texts_at + *offset : 0; });
    processors.store<std::uint64_t>(address, pointers);
    processors.store<char>(texts_at, texts_);
  }

 private:
  void add(const std::string& text) {
    offsets_.emplace_back(texts_.size());
    texts_ += text + '\0';
  }

  std::vector<std::optional<std::uint64_t>> offsets_;
  std::string texts_;
};

}  // namespace weir
