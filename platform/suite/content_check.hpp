#pragma once

#include <regex.h>

#include "config/yaml.hpp"
#include "suite/difference.hpp"

namespace weir {

// What a suite expects of a console, of an output file, or of the messages that a handler sends.
class ContentCheck {
 public:
  enum class Subject { console, file, messages };

  // Throws an InputError.
  ContentCheck(const Yaml& entry, Subject subject);

  // Each lists what does not hold, and throws an InputError if a file cannot be read.
  std::vector<std::string> check_file(const std::filesystem::path& path) const;
  std::vector<std::string> check_messages(const Pieces& messages) const;

  // The user's files that it compares with.
  std::vector<std::filesystem::path> references() const;

 private:
  struct Pattern {
    std::string text;
    std::shared_ptr<regex_t> compiled;
  };

  void read(const std::string& key, const Yaml& value);
  void check_bytes(std::string_view bytes, const Pieces* messages, std::vector<std::string>& problems) const;
  void check_frames(const Pieces& got, std::vector<std::string>& problems) const;
  void compare_frames(const Pieces& expected, const Pieces& got, const std::string& source,
                      std::vector<std::string>& problems) const;

  std::vector<std::string> contains_;
  std::vector<std::string> lacks_;
  std::vector<Pattern> patterns_;
  std::optional<std::string> equals_;
  std::optional<std::string> sha256_;
  std::optional<Value> file_;
  std::optional<Value> pcap_;
  std::optional<Pieces> messages_;
  std::optional<std::uint64_t> count_;
  bool any_order_ = false;
};

// Of anything that a suite compares, since it is held in memory.
inline constexpr std::uint64_t kMostComparedBytes = 1 << 30;

}  // namespace weir
