#pragma once

#include <map>

#include "system/computer/linux/cpio.hpp"
#include "system/environment.hpp"

namespace weir {

// Where `weir setup linux` puts what it gets.
std::filesystem::path linux_cache();

// What Linux hosts boot. Each file and folder is read once, however many hosts there are. Errors are InputErrors.
class LinuxFiles {
 public:
  // A file of the cache, such as "Image". If it is not there, the error says how to get it.
  static Value cached(const std::string& name);

  const std::string& bytes_of(const Value& path);
  // With the line ends that a shell wants.
  static std::string script(const Value& path);

  // Two archives: all of /weir that is the same on each host, and a folder as /files.
  const std::string& tools();
  const std::string& folder(const Value& path, const Param<Bytes>& memory, OutputFolder& outputs);

 private:
  std::map<std::filesystem::path, std::string> files_;
  std::map<std::filesystem::path, Cpio> folders_;
  Cpio tools_;
};

}  // namespace weir
