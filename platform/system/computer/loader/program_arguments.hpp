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
    add_number(0);
  }

  // It stands among the pointers.
  void add_number(std::uint64_t number) { words_.push_back({number, false}); }

  std::uint64_t bytes() const { return words_.size() * sizeof(std::uint64_t) + texts_.size(); }

  void store(const Processors& processors, std::uint64_t address, std::uint64_t to_physical = 0) const {
    const std::uint64_t texts_at = address + bytes() - texts_.size();
    std::vector<std::uint64_t> words(words_.size());
    std::ranges::transform(words_, words.begin(),
                           [&](Word word) { return word.value + (word.is_text ? texts_at : 0); });
    processors.store<std::uint64_t>(address + to_physical, words);
    processors.store<char>(texts_at + to_physical, texts_);
  }

 private:
  struct Word {
    std::uint64_t value;
    bool is_text;
  };

  void add(const std::string& text) {
    words_.push_back({texts_.size(), true});
    texts_ += text + '\0';
  }

  std::vector<Word> words_;
  std::string texts_;
};

}  // namespace weir
