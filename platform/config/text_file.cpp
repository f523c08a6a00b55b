#include "config/text_file.hpp"

#include <iconv.h>

#include "base/error.hpp"
#include "config/paths.hpp"

namespace weir {

std::string read_text_file(const std::filesystem::path& path, std::uint64_t most_bytes, const std::string& where) {
  std::string bytes = read_whole_file(path, most_bytes, where);
  if (bytes.starts_with("\xef\xbb\xbf")) return bytes.substr(3);
  if (!bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff")) return bytes;
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t from_left = bytes.size();
  std::size_t to_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) != -1) {
    iconv(converter, &from, &from_left, &to, &to_left);
    iconv_close(converter);
  }
  if (from_left != 0) throw InputError(path.string(), "this starts as UTF-16, but cannot be read so; save it as UTF-8");
  text.resize(text.size() - to_left);
  return text;
}

}  // namespace weir
