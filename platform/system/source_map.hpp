#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct Dwarf;
struct Elf;

namespace weir {

class ElfImage;

struct SourceFile {
  std::string name;  // without folders, so that it is the same wherever the image was built
  std::string path;
  bool is_library;  // Weir's run-time or kernel, the C library or the compiler's
};

struct SourceLine {
  const SourceFile* file = nullptr;  // null if unknown
  unsigned number = 0;

  // Such as "handler.c:9", or empty.
  std::string text() const { return file == nullptr ? "" : file->name + ":" + std::to_string(number); }
  bool is_users() const { return file != nullptr && !file->is_library; }
};

struct SourceFrame {
  std::string function;
  SourceLine line;
};

// A symbol as a programmer would write it, without its parameters.
std::string plain_name(const std::string& symbol);

// What an image's DWARF says of its code. Addresses are the linked ones. Missing or damaged parts are left out.
class SourceMap {
 public:
  // One copy of a function's code, on its own or inlined.
  struct Instance {
    std::string function;
    SourceLine declared;
    std::optional<std::uint64_t> entry;  // none if the linker dropped it
    const Instance* inlined_in;
    SourceLine called_at;
  };

  // Where a statement begins. One that the linker dropped has an address outside the code.
  struct Statement {
    std::uint64_t address;
    SourceLine line;
  };

  explicit SourceMap(const ElfImage& image);

  // Innermost first: the functions that are inlined there, and then the one that holds them. Without DWARF there is
  // only that one, named by its symbol. Empty where nothing is known.
  std::vector<SourceFrame> frames_at(std::uint64_t address) const;
  SourceLine line_at(std::uint64_t address) const;
  // The innermost, or null.
  const Instance* instance_at(std::uint64_t address) const;

  const std::deque<Instance>& instances() const { return instances_; }
  const std::vector<Statement>& statements() const { return statements_; }

  // Null without debug information.
  Dwarf* dwarf() const { return dwarf_.get(); }

 private:
  class Reader;

  const ElfImage& image_;
  std::string bytes_;  // libelf may write to them
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
  std::map<std::string, SourceFile> files_;
  std::deque<Instance> instances_;
  std::vector<Statement> statements_;
  // Each value holds from its address up to the next.
  std::map<std::uint64_t, SourceLine> lines_{{0, {}}};
  std::map<std::uint64_t, const Instance*> innermost_{{0, nullptr}};
};

}  // namespace weir
