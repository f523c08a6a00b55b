#pragma once

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fmt/format.h>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <unistd.h>
#include <vector>

namespace weir::test {

// The bytes that the GNU tools make of `source` at `address`. Nothing is compressed unless it says ".option rvc".
inline std::vector<std::uint8_t> assemble(const std::string& source, unsigned xlen, std::uint64_t address) {
  std::string folder = std::filesystem::temp_directory_path() / "weir-asm-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
  std::ofstream(folder + "/in.s") << ".option norelax\n.option norvc\n" << source << "\n";
  const std::string command = fmt::format(
      "cd '{0}' && {1}as -march=rv{2}gc_zba_zbb_zbc_zbs_zkn_zawrs_zicbop in.s -o in.o && "
      "{1}ld -m elf{2}lriscv -Ttext={3:#x} -e {3:#x} in.o -o in.elf && {1}objcopy -O binary in.elf in.bin",
      folder, "riscv64-unknown-elf-", xlen, address);
  const bool built = std::system(command.c_str()) == 0;
  std::ifstream binary(folder + "/in.bin", std::ios::binary);
  std::vector<std::uint8_t> bytes{std::istreambuf_iterator<char>(binary), {}};
  std::filesystem::remove_all(folder);
  if (!built) throw std::runtime_error("cannot assemble:\n" + source);
  return bytes;
}

}  // namespace weir::test
