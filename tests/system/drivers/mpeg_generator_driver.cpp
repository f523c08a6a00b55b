// With SIZE and SEED, prints a generated stream. With no arguments, prints why its input is not MPEG video.
#include <cstdio>

#include "mpeg/native/mpeg_generator.hpp"

int main(int argc, char** argv) {
  if (argc == 3) {
    const auto stream = weir::generate_mpeg(std::stoull(argv[1]), std::stoull(argv[2]));
    return std::fwrite(stream.data(), 1, stream.size(), stdout) == stream.size() ? 0 : 1;
  }
  std::vector<std::uint8_t> bytes(4096);
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), stdin));
  std::fputs(weir::why_not_mpeg_video(bytes).value_or("").c_str(), stdout);
  return 0;
}
