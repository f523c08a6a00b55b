#pragma once

#include <cstdint>
#include <cstring>
#include <string>

namespace weir {

// For files that a guest has made, and that may be damaged: what lies outside reads as zero, and is not written.
inline bool has_bytes(std::string_view file, std::uint64_t offset, std::uint64_t count) {
  return offset <= file.size() && count <= file.size() - offset;
}

template <class T>
T read_at(std::string_view file, std::uint64_t offset) {
  T value{};
  if (has_bytes(file, offset, sizeof value)) std::memcpy(&value, &file[offset], sizeof value);
  return value;
}

template <class T>
void write_at(std::string& file, std::uint64_t offset, const T& value, std::size_t bytes = sizeof(T)) {
  if (has_bytes(file, offset, bytes)) std::memcpy(&file[offset], &value, bytes);
}

// Up to the next zero.
inline std::string_view text_at(std::string_view file, std::uint64_t offset) {
  return offset < file.size() ? file.substr(offset, file.find('\0', offset) - offset) : "";
}

}  // namespace weir
