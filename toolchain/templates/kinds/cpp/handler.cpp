// Runs on the switch. It counts the words of a stream as it comes from the disks, so the host never sees the data.
#include <algorithm>
#include <array>
#include <string_view>

#include <weir/handler.h>

namespace {

class CharacterSet {
 public:
  explicit CharacterSet(std::string_view members) {
    for (const unsigned char member : members) has_[member] = true;
  }

  bool has(unsigned char character) const { return has_[character]; }

 private:
  std::array<bool, 256> has_{};
};

// The switch constructs its globals before any handler starts.
const CharacterSet kSpaces(" \t\n\v\f\r");

}  // namespace

WEIR_HANDLER(count_words, void) {
  const uint32_t length = weir_stream_length();
  uint32_t words = 0;
  bool was_space = true;
  for (uint32_t at = 0, end = 0; at < length; at = end) {
    end = std::min(at + weir_mtu(), length);
    for (const char character : std::string_view(weir_stream() + at, end - at)) {  // stalls until it has arrived
      const bool is_space = kSpaces.has(character);
      words += was_space && !is_space;
      was_space = is_space;
    }
    weir_release(weir_stream() + end);  // makes room for the rest
  }
  weir_reply(&words, sizeof words);
}
